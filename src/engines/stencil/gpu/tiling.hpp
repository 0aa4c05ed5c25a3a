// A block owns a tile of kTileRows rows of the target. It holds the source under that tile in
// shared memory, with the border filled in, and gathers its results there too. So the kernels
// between the two ends know nothing of borders or alignment.
#pragma once

#include "engines/stencil/job.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail::stencil {

inline constexpr int kTileRows = 32;

struct TileLayout {
  StencilJob job;
  gpu::TileGrid grid;
  int elements;  ///< across a tile; a multiple of 16
  /// Bytes of a source row in shared memory before the first output's, and before the first tap's.
  int lead;
  int first_tap;
  int source_pitch;
  gpu::Divisor source_chunks;
  bool source_aligned;
  int target_offset;
  int target_pitch;
  gpu::Divisor target_chunks;
  bool target_aligned;
  int early_blocks;  ///< those that start while the kernel before may still be running

  [[nodiscard]] std::int64_t source_bytes() const {
    return std::int64_t{source_pitch} * (kTileRows + job.size.height - 1);
  }
  [[nodiscard]] int target_bytes() const { return target_pitch * kTileRows; }
  [[nodiscard]] std::int64_t blocks() const { return grid.blocks(job.target.count()); }
};

/// The results lie at offset 0, on top of the source, with `row_gap` bytes after each row.
TileLayout lay_out_tiles(const gpu::Limits& limits, const StencilJob& job, int elements,
                         int row_gap);

/// Whether a block can have this much, and leave room for another.
bool fits_in_shared(const gpu::Limits& limits, std::int64_t bytes);

/// For kernels whose threads each go down whole columns of a tile.
struct ColumnLaunch {
  TileLayout tiles;
  gpu::LaunchShape shape;
  bool fits;
};

inline constexpr int kColumnThreads = 128;

ColumnLaunch column_launch_for(const gpu::Limits& limits, const StencilJob& job);

/// For kernels that go down the columns into a second tile, and then along its rows.
struct TwoPassTiles {
  TileLayout tiles;
  gpu::Divisor channels;
  /// The second tile holds each channel's columns apart, and each column's rows together.
  int middle_offset;
  int columns_per_channel;
};

struct TwoPassLaunch {
  TwoPassTiles layout;
  gpu::LaunchShape shape;
  bool fits;
};

inline constexpr int kMostTwoPassThreads = 320;
/// The outputs that a thread computes at once along a row.
inline constexpr int kStretch = 16;

/// Bytes between the columns of the second tile. The extra chunk spreads them over the banks.
SUBTEXEL_SHARED constexpr int column_pitch(int value_size) {
  return kTileRows * value_size + gpu::kChunkBytes;
}

TwoPassLaunch two_pass_launch_for(const gpu::Limits& limits, const StencilJob& job, int value_size);

}  // namespace subtexel::detail::stencil
