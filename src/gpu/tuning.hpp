// The planners' constants that come from timings, as a row for each generation of GPUs. What
// follows from a GPU's size is derived from its Limits instead. No constant changes a result.
#pragma once

#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// A model of the tensor-core resize's time, fitted to sweeps over its tilings. The first five are
/// the work of one warp, roughly in instructions.
struct TensorCosts {
  double start = 261;
  double round = 246;
  double slab_step = 128;  ///< for each channel of a slab, and each step of its weights
  double group = 22;       ///< for each channel of a group of rows
  double group_step = 12;  ///< and each step of that
  /// A multiprocessor takes a warp's work times the sum of these and its number of warps.
  double wave = 17.4;
  double block = 2.83;
  /// What a warp's worth of idle time costs, if the resident ones do not divide among the
  /// schedulers.
  double imbalance = 2;
};

struct Tuning {
  int first_generation;  ///< a compute capability, such as 90
  /// Blocks on a multiprocessor that start while the kernel before is still running, and prefetch.
  int early_blocks;
  /// A block of a remap prefetches the points of the one that is this many for each multiprocessor
  /// further on.
  int remap_blocks_ahead = 1;
  /// How far a Lookahead is ahead of the blocks that start.
  int lookahead_bytes = 1 << 20;
  /// The most source that a warp of a two-tap resize takes, unless it has only its first rows.
  int pair_tile_bytes = 3600;
  TensorCosts tensor = {};
  /// With fewer warps than this for each multiprocessor, a resize with long windows has a launch
  /// for each pass. It depends on whether its horizontal weights fit in registers.
  int least_warps_holding_weights = 1;
  int least_warps_reading_weights = 8;
  int float_strip_threads = 192;
  int area_strip_chunks = 192;
};

/// The newest comes first. Only Hopper has been timed, so the others have its values where their
/// hardware does not rule those out.
inline constexpr Tuning kTunings[] = {
    {.first_generation = 90, .early_blocks = 4},
    {.first_generation = 0, .early_blocks = 0},
};

inline const Tuning& tuning_for(const Limits& limits) {
  return *std::ranges::find_if(kTunings, [&](const Tuning& tuning) {
    return limits.compute_capability >= tuning.first_generation;
  });
}

}  // namespace subtexel::gpu
