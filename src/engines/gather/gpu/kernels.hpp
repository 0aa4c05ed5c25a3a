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

/// The width of a tile, unless the target has fewer than 8 rows. Its tiles are then single rows.
inline constexpr int kTileWidth = 64;

/// Whether a staged tile collects its results in shared memory, and stores them from there as
/// chunks. Pixels of a word or more are stored directly by the threads that compute them.
SUBTEXEL_SHARED constexpr bool results_meet(int pixel_bytes) { return pixel_bytes < 4; }

/// The bytes in one row of a staged tile's map points, which shared memory holds as float32 pairs.
/// A warp owns the left or the right half of some rows. Where results_meet(), they are written
/// around the middle of the same row, over points that the warp has already read.
inline constexpr int kPairsPitch = kTileWidth * 8;

/// A stage is the shared memory that holds a tile's source box. It starts with this header, in
/// which each warp leaves the bounding box of its own map points.
inline constexpr int kStageHeader = kWarps * gpu::kChunkBytes;

/// The pitch of a stage's rows. It is congruent to the source's pitch modulo a sector, so aligned
/// chunks of the source stay aligned. An odd number of whole sectors spreads the rows over the
/// banks, and the padding keeps two rows from sharing a chunk.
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
  Point pixel_step = {};  ///< tiling.pixel_step as doubles
  /// A sample needs no border rule if its first tap lies in the rectangle of size `span` whose
  /// corner is (margin, 0).
  int margin;
  Offset span;
  int source_pitch;
  std::int64_t target_step = 0;  ///< bytes between a thread's pixels
  std::int64_t points_step = 0;
  int points_pitch = 0;
  int blocks_ahead = 0;  ///< block b prefetches the map points of block b + blocks_ahead
  Extent readable;
  int stage_bytes = 0;  ///< of shared memory; 0 if no tile is staged
  int results_offset = 0;
  int result_pitch = 0;
  gpu::Divisor result_chunks = {};
  int shared_bytes = 0;
  /// With programmatic dependent launch, about this many blocks start while the kernel before is
  /// still running. They prefetch their inputs before they wait for it.
  int early_blocks = 0;
  bool words_of_rgb;     ///< four lanes store their 8-bit RGB pixels as three words
  bool fill_is_element;  ///< the source's type holds the fill exactly, or no fill is used
  /// Whether a tile whose box crosses the source's edge may be staged too.
  bool stages_borders = false;
  std::uint64_t texture = 0;  ///< a texture object over the job's one image, or 0
  int pairs_offset = 0;       ///< where a staged tile keeps its points

  /// For a staged tile, the address of the map point of a thread's pixel. Pixels outside the target
  /// use the point of the nearest one inside.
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

/// Cubic kernels take the longest to compile, so the rare formats have none: float16, and two
/// channels of 16 or 32 bits. int16 has no direct kernel at all. The general kernel takes those.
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
