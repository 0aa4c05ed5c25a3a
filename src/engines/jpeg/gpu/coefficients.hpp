#pragma once

#include "engines/jpeg/header.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::jpeg {

/// A private array of 64 int16 values for each thread, at the start of shared memory. All values of
/// lane n lie in bank n, so lanes can use different indices without bank conflicts. Two
/// neighbouring warps share each word, so the thread block must have an even number of warps.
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
