// The layout of a stencil tile. A block owns kTileRows rows of the target. It holds the source
// under that tile in shared memory, with the border filled in, and gathers its results there too.
// So the code between SharedTile's load() and store() need not handle borders or alignment.
#pragma once

#include "engines/stencil/job.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail::stencil {

inline constexpr int kTileRows = 32;

struct TileLayout {
  StencilJob job;
  gpu::TileGrid grid;
  int elements;  ///< across a tile; a multiple of 16
  /// Byte offsets in a shared source row. `lead` is that of the element under the first output, and
  /// is whole chunks. `first_tap` is that of the first output's leftmost tap.
  int lead;
  int first_tap;
  int source_pitch;
  gpu::Divisor source_chunks;
  bool source_aligned;
  int target_offset;
  int target_pitch;
  gpu::Divisor target_chunks;
  bool target_aligned;
  /// The first this many blocks prefetch their rows, since a programmatic dependent launch may
  /// start them while the previous kernel is still running.
  int early_blocks;

  [[nodiscard]] std::int64_t source_bytes() const {
    return std::int64_t{source_pitch} * (kTileRows + job.size.height - 1);
  }
  [[nodiscard]] int target_bytes() const { return target_pitch * kTileRows; }
  [[nodiscard]] std::int64_t blocks() const { return grid.blocks(job.target.count()); }
};

/// The results lie at offset 0, on top of the source, with `row_gap` bytes after each row.
TileLayout lay_out_tiles(const gpu::Limits& limits, const StencilJob& job, int elements,
                         int row_gap);

/// Whether a block may use this much shared memory. The cap leaves room for a second block on the
/// GPUs that have the most.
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
  /// The shared offset of the second tile, which is laid out as [channel][column][row].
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
