// The contract between the gather kernels and their planner.
//
// A block of 8 warps owns a tile of output pixels. A warp's lanes cover a patch
// whose shape the planner picks so that their taps lie in few cache lines.
#pragma once

#include "engines/gather/job.hpp"
#include "gpu/grid.hpp"

namespace subtexel::detail::gather {

inline constexpr int kWarps = 8;
inline constexpr int kThreads = kWarps * gpu::kWarpSize;
inline constexpr int kPixelsPerThread = 16;

struct Offset {
  int x;
  int y;
};

/// The tile of any target that is more than a few rows high.
inline constexpr int kTileWidth = 64;
inline constexpr int kTileHeight = kThreads * kPixelsPerThread / kTileWidth;

/// Shared memory before a stage's rows, where the warps pool their boxes.
inline constexpr int kStageHeader = kWarps * gpu::kChunkBytes;

/// The points of a tile, as float32 pairs.
inline constexpr int kPairsBytes = kTileWidth * kTileHeight * 8;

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

  /// This thread's first pixel.
  [[nodiscard]] SUBTEXEL_DEVICE gpu::Tile first_pixel() const {
    const gpu::Tile block = grid.tile();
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
  Tiling tiling;
  Point pixel_step;  ///< the tiling's
  /// The first taps that are inside: `span` of them, from (margin, 0) on.
  int margin;
  Offset span;
  int source_pitch;
  std::int64_t target_step;  ///< bytes between a thread's pixels
  std::int64_t points_step;
  int stage_bytes;            ///< of shared memory; 0 if no tile is staged
  bool words_of_rgb;          ///< four lanes store their 8-bit RGB pixels as three words
  bool fill_is_element;       ///< or unused
  std::uint64_t texture = 0;  ///< of the one image, if it has one
  int pairs_offset = 0;       ///< where a staged tile keeps its points, unless it reads them twice

  [[nodiscard]] SUBTEXEL_DEVICE int offset_of_pair(int pixel) const {
    return pairs_offset + (pixel * kThreads + gpu::thread_index()) * 8;
  }
};

/// Cubic kernels take the longest to compile, so rare pixels leave them to the general kernel:
/// float16, and pairs of 16 or 32 bits.
template <class T>
constexpr bool has_direct_kernel(int channels, int taps) {
  const bool is_rare = std::is_same_v<T, Half> || (channels == 2 && sizeof(T) > 1);
  return taps <= (is_rare ? 2 : 4);
}

/// For packed rows of aligned pixels that have a direct kernel, without alpha or antialiasing.
void launch_direct(gpu::Queue& queue, const DirectParams& params);

/// For any job.
void launch_general(gpu::Queue& queue, const GatherJob& job);

}  // namespace subtexel::detail::gather
