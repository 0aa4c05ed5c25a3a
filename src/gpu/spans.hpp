// Kernels in which a thread makes a span of neighbouring pixels of one packed row. Spans start
// where the target is aligned, so that all but the two at a row's ends leave in wide stores.
//
// A `Maker` has the type `Target`, the constants `kChannels` (1 or 3) and `kPixels` (a power of
// two), and `make(at, elements)`, which fills the span from the pixel `at` on. A span may start
// left of the image or end right of it, and those elements are not used.
#pragma once

#include "gpu/launch.hpp"
#include "gpu/pixel_tiles.hpp"
#include "subtexel/error.hpp"

namespace subtexel::gpu {

/// Loads `Count` elements of a packed row, from the pixel `at` on. Those outside the image are
/// undefined.
template <class T, int Count>
SUBTEXEL_DEVICE Vector<T, Count> load_span(detail::Batch image, const Tile& at) {
  constexpr int kChunks = detail::divide_up(Count * int{sizeof(T)}, kChunkBytes);
  image.data = image.origin(at.item);
  const std::uint8_t* first = first_byte(image, 0, {at.column, at.row, 0, 0});
  if (misalignment(first, kChunkBytes) == 0 && at.column >= 0 &&
      (image.width - at.column) * image.pixel_stride >= kChunks * kChunkBytes) {
    return reinterpret<Vector<T, Count>>(load<Vector<Chunk, kChunks>>(first));
  }
  const Readable readable = readable_of(image, 0);
  FetchedChunk fetched[kChunks];
  SUBTEXEL_UNROLL
  for (int i = 0; i < kChunks; ++i) fetched[i] = {first + i * kChunkBytes, readable};
  Vector<Chunk, kChunks> chunks;
  SUBTEXEL_UNROLL
  for (int i = 0; i < kChunks; ++i) chunks.at[i] = fetched[i].words();
  return reinterpret<Vector<T, Count>>(chunks);
}

template <class Maker>
struct WriteSpans {
  using T = typename Maker::Target;
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = Maker::kChannels == 3 ? 3 : 4;
  static constexpr int kPixels = Maker::kPixels;
  static constexpr int kElements = kPixels * Maker::kChannels;
  static constexpr int kAlignment = kPixels * sizeof(T);
  struct Params {
    Maker maker;
    detail::Batch target;
    Divisor row_spans;
    Divisor item_blocks;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const detail::Batch& target = params.target;
    const auto [item, block] = params.item_blocks.divide(static_cast<int>(block_index()));
    const auto [row, span] = params.row_spans.divide(block * kMaxThreads + thread_index());
    if (row >= target.height) return;
    T* line = reinterpret_cast<T*>(target.origin(item) + row * target.row_stride);
    // The first span starts `early` pixels before the row, at an aligned address. For 3 channels,
    // that takes the misalignment in elements divided by 3 modulo kPixels, and 11 is the inverse of
    // 3.
    const int early = misalignment(line, kAlignment) / int{sizeof(T)} *
                      (Maker::kChannels == 3 ? 11 : 1) % kPixels;
    const int column = span * kPixels - early;
    if (column >= target.width) return;
    Vector<T, kElements> elements;
    params.maker.make({column, row, item}, elements.at);
    T* first = line + std::int64_t{column} * Maker::kChannels;
    if (column >= 0 && column + kPixels <= target.width) {
      return store(first, reinterpret<Vector<Vector<T, kPixels>, Maker::kChannels>>(elements));
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; ++i) {
      if (unsigned(column + i / Maker::kChannels) < unsigned(target.width))
        store(first + i, elements.at[i]);
    }
  }
};

template <class Maker>
void write_spans(Queue& queue, const detail::Batch& target, const Maker& maker) {
  using Kernel = WriteSpans<Maker>;
  constexpr std::int64_t kMostSpans = std::int64_t{1} << 30;
  const int early = rows_aligned(target, Kernel::kAlignment) ? 0 : Maker::kPixels - 1;
  const int spans = detail::divide_up(target.width + early, Maker::kPixels);
  const std::int64_t in_item = std::int64_t{spans} * target.height;
  if (in_item > kMostSpans) {
    throw Error(ErrorCode::invalid_argument,
                "the image is too large for one call on a GPU; give it in parts of 2^32 elements");
  }
  const auto blocks = static_cast<int>(detail::divide_up(in_item, Kernel::kMaxThreads));
  launch<Kernel>(queue, {target.count() * blocks, Kernel::kMaxThreads},
                 {maker, target, Divisor(spans), Divisor(blocks)});
}

}  // namespace subtexel::gpu
