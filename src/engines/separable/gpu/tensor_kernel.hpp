// The contract between the tensor-core resize kernel and its planner.
//
// Both passes of an 8-bit resize are banded matrix products, which mma computes exactly once each
// weight is cut into bytes ("limbs"). A block owns a strip of output bytes in a band of output
// rows, and works down it in rounds. In a round:
//   - up to 32 source rows arrive in shared memory, through a pipeline of stages;
//   - each warp multiplies them by the horizontal weights of its tiles of 16 output bytes. Rounded
//     to bytes, that "slab" of 16 x 32 is already laid out as an operand of the vertical product;
//   - it multiplies the newest slabs by vertical weights, for up to 4 groups of 8 output rows;
//   - the results meet in shared memory, and leave as aligned chunks in the next round.
// Warps of their own do the loading and storing, whose address arithmetic would otherwise be half
// of every warp's instructions.
#pragma once

#include "engines/separable/plans.hpp"
#include "gpu/grid.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::tensor {

inline constexpr int kTileBytes = 16;
inline constexpr int kStepBytes = 32;  ///< source bytes in one horizontal product
inline constexpr int kSlabRows = 32;
inline constexpr int kGroupRows = 8;
inline constexpr int kGroupsPerRound = 4;
inline constexpr int kRoundRows = kGroupRows * kGroupsPerRound;
/// The most slabs that the windows of one group of rows may cover.
inline constexpr int kMaxSlabs = 31;
/// Warps that run the filter. Up to two more only load and store.
inline constexpr int kMaxWarps = 8;

/// In a narrow block, one warp both loads and stores.
SUBTEXEL_SHARED constexpr int block_warps(int filtering) {
  return filtering + (filtering == kMaxWarps ? 2 : 1);
}

/// One limb of a group's vertical weights for one slab: two words for each lane.
using RowFragment = gpu::Vector<std::uint32_t, 2>;
inline constexpr int kRowFragmentBytes = gpu::kWarpSize * sizeof(RowFragment);

/// Which of a tile's output bytes is row `m` of the products; a lane gets two neighbours.
constexpr int output_byte_at(int m) { return 2 * (m % 8) + m / 8; }

/// Which of a slab's rows is at depth `k` of the vertical product: the order in which a lane
/// holds them after the horizontal one.
constexpr int slab_row_at(int k) { return k / 16 * 16 + (k & 2) * 4 + (k % 16) / 4 * 2 + (k & 1); }

/// Which of a group's rows is column `n` of the vertical product; this order spreads the banks.
constexpr int group_row_at(int n) { return n / 2 + 4 * (n % 2); }

struct alignas(16) Round {
  int source_row;
  int output_row;
  std::uint32_t first_weight;  ///< index of a chunk in Params::row_weights
  std::uint32_t counts;        ///< 6 bits for source rows, 6 for output rows, 5 for each group

  [[nodiscard]] SUBTEXEL_SHARED int source_rows() const { return static_cast<int>(counts & 63); }
  [[nodiscard]] SUBTEXEL_SHARED int output_rows() const {
    return static_cast<int>((counts >> 6) & 63);
  }
  /// How many of the newest slabs a group reads; 0 if the round has no such group.
  [[nodiscard]] SUBTEXEL_SHARED int slabs(int group) const {
    return static_cast<int>((counts >> (12 + 5 * group)) & 31);
  }
};

/// The bytes of each source row that a strip reads. `begin` is a multiple of 32.
struct alignas(8) Strip {
  int begin;
  int bytes;
};

/// Of the output buffers: a chunk of room for a row's shift, and one more to put four rows in
/// different banks.
SUBTEXEL_SHARED constexpr int output_pitch(int tiles_per_warp) {
  return kMaxWarps * tiles_per_warp * kTileBytes + 2 * gpu::kChunkBytes;
}

/// Byte offsets in shared memory. A stage holds source rows, a Round, and its vertical weights.
struct SharedLayout {
  int stages;
  int source_pitch;  ///< an odd number of sectors
  int round_offset;  ///< within a stage
  int stage_bytes;
  int history_offset;  ///< each thread's part of the older slabs
  int slab_bytes;
  int history_bytes;
  int output_offset;  ///< two buffers of kRoundRows rows
  int output_bytes;   ///< of each
  int bytes;

  /// Where a source byte is within a stage. Every other four rows swap the chunks of each sector,
  /// so that ldmatrix meets no bank conflict.
  [[nodiscard]] SUBTEXEL_SHARED int source_offset(int row, int byte) const {
    return row * source_pitch + (byte ^ (row & 4) << 2);
  }
  [[nodiscard]] SUBTEXEL_SHARED int weights_offset() const {
    return round_offset + gpu::kSectorBytes;
  }
  [[nodiscard]] SUBTEXEL_SHARED int stage_after(int stage) const {
    return stage + stage_bytes == history_offset ? 0 : stage + stage_bytes;
  }
  [[nodiscard]] SUBTEXEL_SHARED int output_buffer(int round) const {
    return output_offset + (round & 1) * output_bytes;
  }
};

/// Which kernel was planned for.
struct Variant {
  int steps_in_registers;  ///< 0: horizontal weights are read again in each round
  int tiles_per_warp;
  int blocks_per_multiprocessor;  ///< as far as registers go, for blocks of kMaxWarps
  /// Only for weights that are never negative. No sum then needs clamping, so they are scaled to
  /// put the result in a byte of its own, which saves the shift.
  bool convex = false;
};

/// Ordered by steps; the last takes any number. Weights cost 12 registers a step and tile.
inline constexpr Variant kVariants[] = {{2, 2, 2, true}, {2, 2, 2}, {3, 1, 2},
                                        {4, 1, 2},       {8, 1, 1}, {0, 1, 2}};

/// What differs between the images of a list.
struct Addresses {
  const std::uint8_t* source;
  std::uint8_t* target;
  std::int64_t target_pixel_stride;  ///< negative for a flip
};

struct Params {
  Batch source;
  Batch target;
  Extent readable;
  bool source_aligned;  ///< every row to 16 bytes
  bool target_aligned;
  gpu::TileGrid grid;  ///< strips by bands
  int warps_log2;
  int tiles_log2;  ///< in a strip
  int steps;
  int prefetched_rows;
  int precision;  ///< of both passes' weights
  /// Half of 2^precision, four times. Were it known that they are equal, the compiler would copy
  /// one into the four registers of each product.
  const int* halves;
  const Strip* strips;
  const int* tile_begins;            ///< the first source byte of each tile's first step
  const gpu::Chunk* column_weights;  ///< [tile][step][limb][lane]
  const Round* rounds;               ///< [band][rounds_per_band + stages], padded with empty ones
  int rounds_per_band;
  const gpu::Chunk* row_weights;  ///< for each round: [group][slab, newest first][limb][lane]
  SharedLayout shared;
  /// The results go through `store` to a target of any type and strides, whose planes are not
  /// split. `load` only picks their channels.
  bool finishes;
  Load load;
  Store store;
  gpu::ImageList<Addresses> images;  ///< it has more than one entry only with `finishes`

  [[nodiscard]] SUBTEXEL_DEVICE const std::uint8_t* source_origin(int item) const {
    if (images.entries == nullptr) return source.origin(item);
    return gpu::load_at(images.entries, item / source.planes).source +
           item % source.planes * source.plane_stride;
  }
};

/// `variant` indexes kVariants. `limbs` is 2 or 3: unsigned, except for the highest of
/// weights that are not convex.
void launch(gpu::Queue& queue, int variant, int limbs, const Params& params);

}  // namespace subtexel::detail::tensor
