// The contract between the area kernel and its planner. It shrinks packed rows of bytes by the
// `area` filter, where an element is used about once and memory sets the pace. floating.cu computes
// the same.
//
// A block owns a strip of output columns in a band of output rows. Each thread streams its 16 bytes
// of the source rows through a ring in shared memory, and sums them into one output row at a time.
// The block then filters that row horizontally, a whole output pixel for each thread.
#pragma once

#include "base/batch.hpp"
#include "engines/separable/gpu/axis_table.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail::area {

inline constexpr int kMaxThreads = 256;
/// On a multiprocessor, as far as registers go.
inline constexpr int kResidentThreads = 1024;
/// Source rows in flight. They keep memory busy during the horizontal pass.
inline constexpr int kRingRows = 4;
/// Source rows that a block prefetches. More than 8 delay the blocks that start last.
inline constexpr int kPrefetchedRows = 6;
/// Taps in shared memory at once.
inline constexpr int kMaxStagedTaps = 256;

/// Where an element of a row is in shared memory: 16 bytes of padding follow every 16 floats, so
/// that neither pass has its lanes a multiple of the bank count apart.
SUBTEXEL_SHARED constexpr int padded_offset(int element) {
  return element * 4 + (element >> 4) * 16;
}

/// The vertical taps of all output rows form one list.
struct alignas(16) Tap {
  std::int64_t row;  ///< an index; in shared memory, a byte offset
  float weight;
  int remaining;  ///< after this one, for its output row
};
inline constexpr int kTapBytes = sizeof(Tap);

/// Byte offsets in shared memory.
struct SharedLayout {
  int ring;  ///< the taps come first
  int sums;
  int columns;  ///< a strip's windows, in elements, and then its weights tap by tap
  int bytes;
};

struct Params {
  Batch source;
  Batch target;
  Extent readable;
  /// All rows share one alignment, to which the strip is moved. Otherwise a thread takes its 16
  /// bytes from the aligned sectors that hold them.
  bool rows_are_congruent;
  bool pixels_aligned;  ///< a target pixel can be stored at once
  bool alpha;
  AxisTable<float> x;
  /// What SharedLayout::columns holds for each strip.
  const gpu::Chunk* strip_columns;
  const Tap* taps;
  const int* first_taps;  ///< for each output row, and one past the last
  gpu::TileGrid grid;     ///< strips by bands
  int strip_width;
  int band_height;
  int threads;
  SharedLayout shared;
};

/// A warp's part of one row of the ring. The last sector is for rows that are not congruent.
inline constexpr int kRingLineBytes = gpu::kWarpSize * gpu::kChunkBytes + gpu::kSectorBytes;

void launch(gpu::Queue& queue, const Params& params);

}  // namespace subtexel::detail::area
