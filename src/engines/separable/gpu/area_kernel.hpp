// The parameters that the area kernel and its planner share. The kernel shrinks packed rows of
// bytes by the `area` filter, which uses each source element about once, so that memory bandwidth
// is the limit. Its results equal those of floating.cu.
//
// A block owns a strip of output columns in a band of output rows. Each thread streams its 16 bytes
// of the source rows through a ring in shared memory, and sums them into one output row at a time.
// The block then filters that row horizontally, with a thread for each output pixel.
#pragma once

#include "base/batch.hpp"
#include "engines/separable/gpu/axis_table.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail::area {

inline constexpr int kMaxThreads = 256;
/// The threads that the kernel's register budget allows on one multiprocessor.
inline constexpr int kResidentThreads = 1024;
/// The source rows that are in flight as asynchronous copies. They keep memory busy during the
/// horizontal pass.
inline constexpr int kRingRows = 4;
/// Source rows that a block prefetches. More than 8 delay the blocks that start last.
inline constexpr int kPrefetchedRows = 6;
/// The most vertical taps that a block keeps in shared memory, which limits a band's height.
inline constexpr int kMaxStagedTaps = 256;

/// The byte offset of an element's vertical sum in shared memory. 16 bytes of padding follow every
/// 16 floats, which reduces bank conflicts in both passes.
SUBTEXEL_SHARED constexpr int padded_offset(int element) {
  return element * 4 + (element >> 4) * 16;
}

/// One vertical tap. Those of all output rows form one list, in order, which a block walks through.
struct alignas(16) Tap {
  std::int64_t row;  ///< the source row's index, which stage_taps() turns into a byte offset
  float weight;
  int remaining;  ///< the taps of the same output row that follow this one
};
inline constexpr int kTapBytes = sizeof(Tap);

/// Byte offsets in shared memory.
struct SharedLayout {
  int ring;  ///< it follows the staged taps, which are at offset 0
  int sums;
  int columns;  ///< a strip's windows, in elements, and then its weights tap by tap
  int bytes;
};

struct Params {
  Batch source;
  Batch target;
  Extent readable;
  /// Whether all source rows start at the same offset within a 32-byte sector. The strip's start is
  /// then moved back to a sector boundary. Otherwise each warp copies the aligned sectors that hold
  /// its bytes, and shifts them; see RowStream::take().
  bool rows_are_congruent;
  bool pixels_aligned;  ///< a target pixel can be stored at once
  bool alpha;
  AxisTable<float> x;
  /// What SharedLayout::columns holds for each strip.
  const gpu::Chunk* strip_columns;
  const Tap* taps;
  const int* first_taps;  ///< each output row's first index in `taps`, and then their count
  gpu::TileGrid grid;     ///< strips by bands
  int strip_width;
  int band_height;
  int threads;
  SharedLayout shared;
};

/// The bytes that one warp has of one row of the ring. The extra sector holds the overhang of rows
/// that are not congruent.
inline constexpr int kRingLineBytes = gpu::kWarpSize * gpu::kChunkBytes + gpu::kSectorBytes;

void launch(gpu::Queue& queue, const Params& params);

}  // namespace subtexel::detail::area
