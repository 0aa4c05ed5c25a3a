// The contract between the floating-point resize kernel and its planner.
//
// A block owns a tile of output pixels. Its threads first filter vertically, each taking 16 bytes
// of the source rows under one output row, and leave float32 in shared memory. Then each filters
// horizontally from there, a whole output pixel at a time.
#pragma once

#include "core/batch.hpp"
#include "gpu/grid.hpp"
#include "separable/gpu/axis_table.hpp"

namespace subtexel::detail::floating {

inline constexpr int kThreads = 256;
/// The linear light of each byte, at the start of shared memory.
inline constexpr int kLightTableBytes = 256 * sizeof(float);

/// Where an element of a row is in shared memory: 16 bytes of padding follow every 16 floats, so
/// that neither pass has its lanes a multiple of the bank count apart.
SUBTEXEL_SHARED constexpr int padded_offset(int element) {
  return element * 4 + (element >> 4) * 16;
}

struct Params {
  Batch source;
  Batch target;
  Extent readable;
  bool chunks_aligned;  ///< all source rows share one alignment, to which chunks are moved
  bool pixels_aligned;  ///< a target pixel can be stored at once
  bool alpha;
  bool linear_light;
  /// A window has more than kTapsPerBlock taps. A tile then has at most a pixel for each thread,
  /// and may take its source columns in several segments.
  bool long_windows;
  AxisTable<float> x;
  AxisTable<float> y;
  gpu::TileGrid grid;
  gpu::Divisor tile_width;
  int tile_height;
  gpu::Divisor segment_chunks;  ///< of each source row, in shared memory at once
  int shared_pitch;
};

void launch(gpu::Queue& queue, const Params& params);

}  // namespace subtexel::detail::floating
