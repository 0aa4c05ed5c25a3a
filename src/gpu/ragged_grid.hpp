// One launch for items that each need their own number of blocks.
#pragma once

#include "gpu/memory.hpp"

namespace subtexel::gpu {

struct RaggedGrid {
  const int* first_blocks;  ///< the index of each item's first block, rising from 0
  int items;
  int blocks;  ///< the total over all items

  struct Place {
    int item;
    int block;  ///< counted from the item's first block
  };

  /// Finds this block's item by a 32-ary search, in which each lane tests one candidate. All lanes
  /// of a warp must call it.
  [[nodiscard]] SUBTEXEL_DEVICE Place place() const {
    const auto block = static_cast<int>(block_index());
    int step = 1;
    while (step * kWarpSize < items) step *= kWarpSize;
    int item = 0;
    for (; step > 0; step /= kWarpSize) {
      const int tried = item + lane_index() * step;
      const bool has_begun = tried < items && load_at(first_blocks, tried) <= block;
      item += (kWarpSize - 1 - leading_zeros(warp_votes(has_begun))) * step;
    }
    return {item, block - load_at(first_blocks, item)};
  }
};

}  // namespace subtexel::gpu
