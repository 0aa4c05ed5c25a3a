// The first phase of the tensor-core resize kernel: from a source of any Packing and alignment to
// rows of packed pixels in shared memory.
#pragma once

#include "engines/separable/gpu/tensor_kernel.hpp"
#include "engines/separable/gpu/tensor_pixels.hpp"

namespace subtexel::detail::tensor {

using gpu::Chunk;

/// A stretch of packed pixels.
template <int Channels>
using Stretch = gpu::Vector<Chunk, Channels>;

SUBTEXEL_DEVICE StripPlane strip_plane(int index) {
  return gpu::load_shared<StripPlane>(index * int{sizeof(StripPlane)});
}

/// The line of a stage that holds `row`. Each 8-line half of a slab is one mma, which leaves lane
/// 4g + t with lines 2t and 2t + 1. Rows are permuted within their slab so that the lane's four
/// lines are source rows 4t to 4t + 3, as the vertical product needs them.
SUBTEXEL_DEVICE int stage_line_of(int row) {
  return (row & ~14) | (row & 2) << 2 | (row & 12) >> 1;
}

/// Starts asynchronous copies of interleaved rows into a stage. It copies aligned chunks, so a row
/// whose address is n bytes past a multiple of 16 starts n bytes into its line.
SUBTEXEL_DEVICE void copy_rows(const Params& params, int stage, Interval rows) {
  using namespace gpu;
  const StripPlane plane = strip_plane(0);
  const Divisor::Result place = params.row_copiers.divide(thread_index());
  const int first_row = place.quotient;
  const int step = params.row_copiers.value() * kChunkBytes;
  const std::uint8_t* line = plane.first + std::int64_t{rows.first + first_row} * plane.row_stride;
  // A thread's rows are 16 apart, so all of them have the same misalignment.
  const int lead = misalignment(line, kChunkBytes);
  const int bytes = lead + plane.bytes;
  line -= lead;
  stage += stage_line_of(first_row) * params.shared.stage_pitch;
  SUBTEXEL_NO_UNROLL
  for (int row = first_row; row < rows.count; row += kSlabRows) {
    const bool is_readable =
        line >= plane.readable.begin && line + unsigned(bytes + kChunkBytes) <= plane.readable.end;
    const auto copy_all = [&](const auto& copy) {
      SUBTEXEL_NO_UNROLL
      for (int byte = place.remainder * kChunkBytes; byte < bytes; byte += 2 * step) {
        copy(stage + byte, line + unsigned(byte));
        if (byte + step < bytes) copy(stage + byte + step, line + unsigned(byte + step));
      }
    };
    if (is_readable) {
      copy_all([](int to, const std::uint8_t* from) { copy_to_shared_async(to, from); });
    } else {
      copy_all([&](int to, const std::uint8_t* from) {
        copy_readable(to, from, plane.readable.begin,
                      {0, plane.readable.end - plane.readable.begin});
      });
    }
    line += std::int64_t{kSlabRows} * plane.row_stride;
    stage += kSlabRows * params.shared.stage_pitch;
  }
}

/// Starts loading 16 bytes of row `y` in plane `index`, at offset `byte` from the strip's start.
SUBTEXEL_DEVICE gpu::FetchedChunk fetch_from(int index, int byte, int y) {
  const StripPlane plane = strip_plane(index);
  return {plane.first + (std::int64_t{y} * plane.row_stride + unsigned(byte)), plane.readable};
}

template <int Channels>
SUBTEXEL_DEVICE Stretch<Channels> read_planar(int x, int y) {
  gpu::FetchedChunk fetched[Channels];
  SUBTEXEL_UNROLL
  for (int c = 0; c < Channels; ++c) fetched[c] = fetch_from(c, x, y);
  Chunk planes[Channels];
  SUBTEXEL_UNROLL
  for (int c = 0; c < Channels; ++c) planes[c] = fetched[c].words();
  Quad<Channels> quads[4];
  SUBTEXEL_UNROLL
  for (int quad = 0; quad < 4; ++quad) {
    Quad<Channels> channels;
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) channels.at[c] = planes[c].at[quad];
    quads[quad] = packed_from(channels);
  }
  return gpu::reinterpret<Stretch<Channels>>(quads);
}

/// Decodes 16 pixels to packed RGB. Pairs of pixels share their chroma, so the strip must start at
/// an even source column; see Reading::lead.
SUBTEXEL_DEVICE Stretch<3> read_yuv(const Params& params, int x, int y) {
  using namespace gpu;
  const bool is_yuyv = params.packing == Packing::yuyv;
  const bool is_i420 = params.packing == Packing::i420;
  const int chroma_row = (y + SUBTEXEL_BLOCK_FACT(first_row_parity)) >> 1;
  const FetchedChunk first = fetch_from(0, is_yuyv ? 2 * x : x, y);
  const FetchedChunk second = is_yuyv ? fetch_from(0, 2 * x + kChunkBytes, y)
                                      : fetch_from(1, is_i420 ? x >> 1 : x, chroma_row);
  Chunk luma = first.words();
  Chunk chroma = second.words();  // becomes U and V interleaved, as in NV12
  if (is_yuyv) {
    const auto words = reinterpret<Vector<std::uint32_t, 8>>(Vector<Chunk, 2>{{luma, chroma}});
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      luma.at[i] = permute_bytes(words.at[2 * i], words.at[2 * i + 1], 0x6420);
      chroma.at[i] = permute_bytes(words.at[2 * i], words.at[2 * i + 1], 0x7531);
    }
  } else if (is_i420) {
    const Chunk u = chroma;
    const Chunk v = fetch_from(2, x >> 1, chroma_row).words();
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i)
      chroma.at[i] = permute_bytes(u.at[i / 2], v.at[i / 2], i % 2 == 0 ? 0x5140 : 0x7362);
  }
  const YuvToRgb& yuv = params.yuv;
  Vector<std::uint32_t, 12> words;
  SUBTEXEL_UNROLL
  for (int word = 0; word < 12; ++word) {
    const auto level = [&](int byte) {
      const int pixel = (4 * word + byte) / 3;
      const std::uint32_t pairs = chroma.at[pixel / 4];
      const YuvToRgb::Terms terms =
          yuv.terms(byte_of(pairs, pixel & 2), byte_of(pairs, (pixel & 2) + 1));
      return yuv.level(byte_of(luma.at[pixel / 4], pixel % 4), terms.at[(4 * word + byte) % 3]);
    };
    words.at[word] = pack_saturated(level(0), level(1), pack_saturated(level(2), level(3), 0));
  }
  return reinterpret<Stretch<3>>(words);
}

/// Starts moving rows into the L2 cache.
SUBTEXEL_DEVICE void prefetch_rows(const Params& params, Interval rows) {
  using namespace gpu;
  constexpr int kLineBytes = 128;
  SUBTEXEL_NO_UNROLL
  for (int index = 0; index < params.source_planes; ++index) {
    const StripPlane plane = strip_plane(index);
    const int halving = index > 0 && params.packing != Packing::planar ? 1 : 0;
    SUBTEXEL_NO_UNROLL
    for (int row = (rows.first >> halving) + (thread_index() >> 2); row < rows.end() >> halving;
         row += block_threads() >> 2) {
      const std::uint8_t* line = plane.first + std::int64_t{row} * plane.row_stride;
      SUBTEXEL_NO_UNROLL
      for (int byte = (thread_index() & 3) * kLineBytes; byte < plane.bytes; byte += 4 * kLineBytes)
        prefetch_line(line + unsigned(byte));
    }
  }
}

/// Loads up to stage_rows source rows, from `first` on and below `end`, into the buffer at shared
/// offset `stage`. All threads of the block call this.
template <int Channels>
SUBTEXEL_DEVICE void load_stage(const Params& params, int stage, int first, int end) {
  using namespace gpu;
  const SharedLayout& shared = params.shared;
  const int rows = lesser(shared.stage_rows, end - first);
  if (Channels < 3 || params.packing == Packing::interleaved)
    return copy_rows(params, stage, {first, rows});
  if constexpr (Channels >= 3) {
    // The loads below are synchronous, so the next stage's rows are prefetched into the L2 cache.
    prefetch_rows(params, {first + rows, lesser(rows, end - first - rows)});
    const auto [stretches, columns] = SUBTEXEL_BLOCK_FACT(source);
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < rows * stretches.value(); index += block_threads()) {
      const auto [row, stretch] = stretches.divide(index);
      const int x = stretch * kStretch;
      if (x >= columns) continue;
      const int place = stage + stage_line_of(row) * shared.stage_pitch + x * Channels;
      if (Channels == 3 && params.packing != Packing::planar) {
        store_shared(place, read_yuv(params, x, first + row));
      } else {
        store_shared(place, read_planar<Channels>(x, first + row));
      }
    }
  }
}

}  // namespace subtexel::detail::tensor
