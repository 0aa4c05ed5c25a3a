// Block-wide sums (modulo 2^32), prefix sums and maxima. Every thread of the block must call these.
// They use kBlockSumBytes of shared memory from `offset` on, which is free again when they return.
#pragma once

#include "gpu/memory.hpp"

namespace subtexel::gpu {

inline constexpr int kBlockSumBytes = 4 * kWarpSize;

struct BlockSums {
  std::uint32_t before;  ///< the exclusive prefix sum: that of the threads before this one
  std::uint32_t total;
};

/// Given each warp's sum, returns the sum of the warps before this one, and the block's total.
SUBTEXEL_DEVICE BlockSums sum_warps(std::uint32_t of_warp, int offset) {
  if (lane_index() == 0) store_shared(offset + 4 * warp_index(), of_warp);
  sync_block();
  const bool is_warp = lane_index() * kWarpSize < block_threads();
  const std::uint32_t sum = is_warp ? load_shared<std::uint32_t>(offset + 4 * lane_index()) : 0;
  sync_block();
  return {warp_sum(lane_index() < warp_index() ? sum : 0), warp_sum(sum)};
}

SUBTEXEL_DEVICE std::uint32_t block_total(std::uint32_t value, int offset) {
  return sum_warps(warp_sum(value), offset).total;
}

SUBTEXEL_DEVICE BlockSums block_sums(std::uint32_t value, int offset) {
  std::uint32_t through = value;
  SUBTEXEL_UNROLL
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const std::uint32_t earlier = from_lane(through, lane_index() - distance);
    if (lane_index() >= distance) through += earlier;
  }
  const BlockSums warps = sum_warps(from_lane(through, kWarpSize - 1), offset);
  return {warps.before + through - value, warps.total};
}

SUBTEXEL_DEVICE int block_max(int value, int offset) {
  const int of_warp = warp_max(value);
  if (lane_index() == 0) store_shared(offset + 4 * warp_index(), of_warp);
  sync_block();
  const bool is_warp = lane_index() * kWarpSize < block_threads();
  const int most = is_warp ? load_shared<int>(offset + 4 * lane_index()) : of_warp;
  sync_block();
  return warp_max(most);
}

}  // namespace subtexel::gpu
