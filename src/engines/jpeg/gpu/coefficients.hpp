#pragma once

#include "engines/jpeg/header.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::jpeg {

/// A thread's own 64 values of 16 bits, at the start of shared memory. Each lane keeps to one bank,
/// so the lanes of a warp may be at different values. The two halves of a word belong to
/// neighbouring warps, and so the block has an even number of those.
class Coefficients {
 public:
  static constexpr int kThreadBytes = 2 * kCoefficients;

  SUBTEXEL_DEVICE Coefficients()
      : first_(gpu::warp_index() / 2 * (kCoefficients * kRowBytes) + 4 * gpu::lane_index() +
               gpu::warp_index() % 2 * 2) {}

  [[nodiscard]] SUBTEXEL_DEVICE int operator[](int index) const {
    return gpu::load_shared<std::int16_t>(first_ + index * kRowBytes);
  }

  SUBTEXEL_DEVICE void set(int index, int value) const {
    gpu::store_shared(first_ + index * kRowBytes, static_cast<std::int16_t>(value));
  }

 private:
  static constexpr int kRowBytes = 4 * gpu::kWarpSize;

  int first_;
};

}  // namespace subtexel::detail::jpeg
