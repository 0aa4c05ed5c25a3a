// The last phase of the tensor-core resize kernel: from packed bytes in shared memory to the
// target.
#pragma once

#include "engines/separable/gpu/tensor_kernel.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::tensor {

/// Normalises and stores rows 0, 2, 4, ... of one column of elements. The unrolled loop may read
/// rows past the last, which still lie within the result buffer.
template <class To>
SUBTEXEL_DEVICE void store_column(const Store::Channel channel, int source, int pitch,
                                  std::uint8_t* target, std::int64_t stride, int rows) {
  constexpr int kInFlight = 4;
  SUBTEXEL_NO_UNROLL
  for (; rows > 0; rows -= 2 * kInFlight) {
    To elements[kInFlight];
    SUBTEXEL_UNROLL
    for (int i = 0; i < kInFlight; ++i, source += 2 * pitch)
      elements[i] = channel.finished<To>(gpu::load_shared<std::uint8_t>(source));
    SUBTEXEL_UNROLL
    for (int i = 0; i < kInFlight; ++i, target += 2 * stride) {
      if (2 * i < rows) gpu::store(target, elements[i]);
    }
  }
}

/// Whether the target's channels are planes in which every four pixels of the strip can be stored
/// as one aligned vector, flipped or not. `size` is that of an element.
SUBTEXEL_DEVICE bool has_quads(const BlockFacts::Target& target, int size) {
  const int lowest = target.pixel_stride < 0 ? -3 * size : 0;
  const int offsets = gpu::misalignment(target.first + lowest, 4 * size) | target.row_stride |
                      static_cast<int>(target.channel_stride) | target.width * size;
  return (target.pixel_stride == size || target.pixel_stride == -size) &&
         (offsets & (4 * size - 1)) == 0;
}

/// For a target that has_quads(). A lane has one quad of its warp's tile in every eighth row.
template <int Channels, class To>
SUBTEXEL_DEVICE void store_quads(const Params& params, const BlockFacts::Target& target,
                                 int results, int rows) {
  using namespace gpu;
  const SharedLayout& shared = params.shared;
  const int x = (warp_index() * 4 + (lane_index() & 3)) * 4;
  if (x >= target.width) return;
  const bool flips = target.pixel_stride < 0;
  const int lowest = flips ? x + 3 : x;
  const int step = flips ? -Channels : Channels;
  const int top = lane_index() >> 2;
  SUBTEXEL_NO_UNROLL
  for (int c = 0; c < params.target_channels; ++c) {
    const Store::Channel channel = params.store.channels[c];
    int source = results + top * shared.result_pitch + lowest * Channels +
                 (params.swaps && (c & 1) == 0 ? c ^ 2 : c);
    std::uint8_t* to = target.first + c * target.channel_stride +
                       (std::int64_t{top} * target.row_stride + lowest * target.pixel_stride);
    SUBTEXEL_NO_UNROLL
    for (int row = top; row < rows; row += 8) {
      Vector<To, 4> quad;
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i)
        quad.at[i] = channel.finished<To>(load_shared<std::uint8_t>(source + i * step));
      store(to, quad);
      source += 8 * shared.result_pitch;
      to += std::int64_t{8} * target.row_stride;
    }
  }
}

/// Stores to any target, an element at a time. The block's first half takes the even rows, and its
/// second half the odd ones. Neighbouring threads store neighbouring elements, for coalescing.
template <int Channels, class To>
SUBTEXEL_DEVICE void store_elements(const Params& params, const BlockFacts::Target& target,
                                    int results, int rows) {
  const SharedLayout& shared = params.shared;
  const int row = gpu::thread_index() >= params.strip_width ? 1 : 0;
  const int column = gpu::thread_index() - row * params.strip_width;
  SUBTEXEL_NO_UNROLL
  for (int turn = 0; turn < Channels; ++turn) {
    const auto element = static_cast<unsigned>(turn * params.strip_width + column);
    const int x = params.target_is_planar ? column : static_cast<int>(element / Channels);
    const int filtered = params.target_is_planar ? turn : static_cast<int>(element % Channels);
    const int c = params.swaps && filtered % 2 == 0 ? filtered ^ 2 : filtered;
    if (x >= target.width || c >= params.target_channels) continue;
    store_column<To>(params.store.channels[c],
                     results + row * shared.result_pitch + x * Channels + filtered,
                     shared.result_pitch,
                     target.first + row * target.row_stride +
                         std::int64_t{x} * target.pixel_stride + c * target.channel_stride,
                     target.row_stride, rows - row);
  }
}

/// For target rows that consist of whole, aligned chunks. The block stores 16 rows at a time, with
/// two threads in each row for every tile of the strip.
template <int Channels>
SUBTEXEL_DEVICE void store_whole_chunks(const Params& params, const BlockFacts::Target& target,
                                        int results, int rows) {
  using namespace gpu;
  const auto [top, copier] = params.row_copiers.divide(thread_index());
  const int step = params.row_copiers.value() * kChunkBytes;
  const int bytes = target.width * Channels - copier * kChunkBytes;
  int from = results + top * params.shared.result_pitch + copier * kChunkBytes;
  std::uint8_t* to = target.first + (std::int64_t{top} * target.row_stride + copier * kChunkBytes);
  SUBTEXEL_NO_UNROLL
  for (int row = top; row < rows; row += kGroup) {
    if (bytes > 0) store(to, load_shared<Chunk>(from));
    if (Channels > 2 && bytes > step) store(to + unsigned(step), load_shared<Chunk>(from + step));
    from += kGroup * params.shared.result_pitch;
    to += std::int64_t{kGroup} * target.row_stride;
  }
}

/// For a target whose columns are packed; see Params::stores_columns. Two threads share each
/// column, and each stores 8 of every group's 16 rows, in 8-byte pieces.
template <int Channels>
SUBTEXEL_DEVICE void store_packed_columns(const Params& params, const BlockFacts::Target& target,
                                          int results, int rows) {
  using namespace gpu;
  constexpr int kRows = kGroup / 2;
  const int x = thread_index() >> 1;
  if (x >= target.width) return;
  SUBTEXEL_NO_UNROLL
  for (int top = (thread_index() & 1) * kRows; top < rows; top += kGroup) {
    Vector<std::uint32_t, 2> words[Channels] = {};
    SUBTEXEL_UNROLL
    for (int byte = kRows * Channels - 1; byte >= 0; --byte) {
      const int from = results + (top + byte / Channels) * params.shared.result_pitch +
                       x * Channels + byte % Channels;
      std::uint32_t& word = words[byte / 8].at[byte / 4 % 2];
      word = word * 256 + load_shared<std::uint8_t>(from);
    }
    std::uint8_t* to = target.first + std::int64_t{x} * target.pixel_stride + top * Channels;
    SUBTEXEL_UNROLL
    for (int i = 0; i < Channels; ++i) store(to + 8 * i, words[i]);
  }
}

/// All threads of the block call this, for the output rows that the results hold.
template <int Channels>
SUBTEXEL_DEVICE void store_results(const Params& params, int results, Interval rows) {
  BlockFacts::Target target = SUBTEXEL_BLOCK_FACT(target);
  target.first += std::int64_t{rows.first} * target.row_stride;
  const int count = lesser(rows.count, target.height - rows.first);
  if (params.stores_chunks) {
    const int offsets = gpu::misalignment(target.first, gpu::kChunkBytes) | target.row_stride |
                        target.width * Channels;
    if ((offsets & (gpu::kChunkBytes - 1)) == 0)
      return store_whole_chunks<Channels>(params, target, results, count);
    return gpu::store_rows({results, params.shared.result_pitch, target.width * Channels, count},
                           params.result_chunks, target.first, target.row_stride);
  }
  if (params.stores_columns) return store_packed_columns<Channels>(params, target, results, count);
  with_element<TypeSet::tensor>(params.target_type, [&](auto type) {
    using To = decltype(type);
    has_quads(target, sizeof(To)) ? store_quads<Channels, To>(params, target, results, count)
                                  : store_elements<Channels, To>(params, target, results, count);
  });
}

}  // namespace subtexel::detail::tensor
