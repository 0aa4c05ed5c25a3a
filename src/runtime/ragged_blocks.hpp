#pragma once

#include <vector>

#include "gpu/ragged_grid.hpp"
#include "runtime/packed_arrays.hpp"

namespace subtexel::detail {

/// Builds a gpu::RaggedGrid: append each item's blocks, add them to a buffer, upload it, and ask.
class RaggedBlocks {
 public:
  void append(int blocks) {
    firsts_.push_back(total_);
    total_ += blocks;
  }

  void add_to(PackedArrays& buffer) { slot_ = buffer.add(firsts_); }

  [[nodiscard]] int total() const { return total_; }
  [[nodiscard]] gpu::RaggedGrid grid(const PackedArrays& buffer) const {
    return {buffer[slot_], static_cast<int>(firsts_.size()), total_};
  }

 private:
  std::vector<int> firsts_;
  int total_ = 0;
  Slot<int> slot_;
};

}  // namespace subtexel::detail
