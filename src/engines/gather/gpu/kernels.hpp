// The contract between the gather kernels and their planner.
//
// A block of 8 warps owns a tile of output pixels. A warp's lanes cover a patch
// whose shape the planner picks so that their taps lie in few cache lines.
#pragma once

#include "engines/gather/job.hpp"
#include "gpu/grid.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::gather {

inline constexpr int kWarps = 8;
inline constexpr int kThreads = kWarps * gpu::kWarpSize;
/// A thread has this many pixels, or half or a quarter of that.
inline constexpr int kMostPixelsPerThread = 16;
inline constexpr int kLeastPixelsPerThread = 4;

struct Offset {
  int x;
  int y;
};

/// Of any target that is more than a few rows high.
inline constexpr int kTileWidth = 64;

/// Pixels of less than a word meet in shared memory, and a staged tile's rows leave from there.
SUBTEXEL_SHARED constexpr bool results_meet(int pixel_bytes) { return pixel_bytes < 4; }

/// A staged tile keeps its points row by row. Each warp has one half of some rows, and its results
/// take the place of points that it has used, around the middle of the row.
inline constexpr int kPairsPitch = kTileWidth * 8;

/// Shared memory before a stage's rows, where the warps pool their boxes.
inline constexpr int kStageHeader = kWarps * gpu::kChunkBytes;

/// Rows in a stage lie as they do in a sector of the source, an odd number of sectors apart, and
/// never share a chunk.
SUBTEXEL_SHARED int stage_pitch(int row_bytes, int source_pitch) {
  constexpr int kSector = gpu::kSectorBytes;
  const int sectors = (row_bytes + (gpu::kChunkBytes - 1) + (kSector - 1)) & -kSector;
  return (sectors | kSector) + (source_pitch & (kSector - 1));
}

SUBTEXEL_SHARED std::int64_t stage_bytes(int pitch, int rows) {
  return std::int64_t{pitch} * rows + (kStageHeader + 2 * gpu::kSectorBytes);
}

struct Tiling {
  gpu::TileGrid grid;
  Offset tile;
  int lanes_across_log2;
  int warps_across_log2;
  Offset warp_step;
  Offset pixel_step;  ///< between a thread's pixels
  int pixels_per_thread;

  /// This thread's first pixel.
  [[nodiscard]] SUBTEXEL_DEVICE gpu::Tile first_pixel() const {
    return first_pixel(static_cast<int>(gpu::block_index()));
  }

  [[nodiscard]] SUBTEXEL_DEVICE gpu::Tile first_pixel(int of_block) const {
    const gpu::Tile block = grid.tile(of_block);
    const int lane = gpu::lane_index();
    const int warp = gpu::warp_index();
    return {block.column * tile.x + (warp & ((1 << warps_across_log2) - 1)) * warp_step.x +
                (lane & ((1 << lanes_across_log2) - 1)),
            block.row * tile.y + (warp >> warps_across_log2) * warp_step.y +
                (lane >> lanes_across_log2),
            block.item};
  }
};

struct DirectParams {
  GatherJob job;
  Tiling tiling = {};
  Point pixel_step = {};  ///< the tiling's
  /// The first taps that are inside: `span` of them, from (margin, 0) on.
  int margin;
  Offset span;
  int source_pitch;
  std::int64_t target_step = 0;  ///< bytes between a thread's pixels
  std::int64_t points_step = 0;
  int points_pitch = 0;
  int blocks_ahead = 0;  ///< a block prefetches the points of the one that is this far on
  Extent readable;
  int stage_bytes = 0;  ///< of shared memory; 0 if no tile is staged
  int results_offset = 0;
  int result_pitch = 0;
  gpu::Divisor result_chunks = {};
  int shared_bytes = 0;
  int early_blocks = 0;  ///< those that start while the kernel before may still be running
  bool words_of_rgb;     ///< four lanes store their 8-bit RGB pixels as three words
  bool fill_is_element;  ///< or unused
  bool stages_borders = false;
  std::uint64_t texture = 0;  ///< of the one image, if it has one
  int pairs_offset = 0;       ///< where a staged tile keeps its points

  /// For a staged tile: the point of a thread's pixel, or of the nearest that is in the target.
  [[nodiscard]] SUBTEXEL_DEVICE const std::uint8_t* address_of_pair(const gpu::Tile& first,
                                                                    int pixel) const {
    const int x = lesser(first.column, job.target.width - 1);
    const int y = lesser(first.row + pixel * tiling.pixel_step.y, job.target.height - 1);
    return job.coordinates.points + unsigned(x) * 8 + std::int64_t{y} * points_pitch;
  }

  [[nodiscard]] SUBTEXEL_DEVICE gpu::Vector<float, 2> pair_at(const gpu::Tile& first,
                                                              int pixel) const {
    return gpu::load<gpu::Vector<float, 2>>(address_of_pair(first, pixel));
  }

  [[nodiscard]] SUBTEXEL_DEVICE int offset_of_pair(int pixel) const {
    const int row = (gpu::warp_index() >> 1) * tiling.pixels_per_thread + pixel;
    return pairs_offset + row * kPairsPitch + (gpu::thread_index() & (kTileWidth - 1)) * 8;
  }
};

/// Cubic kernels take the longest to compile, so rare pixels leave them to the general kernel:
/// float16, and pairs of 16 or 32 bits. So does int16 with any filter.
template <class T>
constexpr bool has_direct_kernel(int channels, int taps) {
  const bool is_rare = std::is_same_v<T, Half> || (channels == 2 && sizeof(T) > 1);
  return !std::is_same_v<T, std::int16_t> && taps <= (is_rare ? 2 : 4);
}

/// For packed rows of aligned pixels that have a direct kernel, without alpha or antialiasing.
void launch_direct(gpu::Queue& queue, const DirectParams& params);

/// For any jobs of one type, of which all or none antialias. `largest` has their number of images,
/// and the greatest of their targets' sides.
void launch_general(gpu::Queue& queue, const gpu::ImageList<GatherJob>& jobs, const Batch& largest);

}  // namespace subtexel::detail::gather
