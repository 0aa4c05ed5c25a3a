#pragma once

#include "engines/stencil/gpu/tiling.hpp"
#include "engines/stencil/gradient.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::stencil {

/// Sobel's sums down one column of a tile, whose first tap is at the shared offset `source`. It
/// keeps the horizontal derivative and smoothing of the last `Size` rows in registers. Each
/// advance() reads one more row, after which x() and y() give the next pixel's gradient.
template <class T, int Size>
class RollingSums {
 public:
  using Sum = std::conditional_t<std::is_integral_v<T>, int, double>;

  SUBTEXEL_DEVICE RollingSums(const TileLayout& tiling, int source)
      : next_(source), pitch_(tiling.source_pitch), step_(tiling.job.source.pixel_size()) {
    SUBTEXEL_UNROLL
    for (int row = 1; row < Size; ++row) advance();
  }

  SUBTEXEL_DEVICE void advance() {
    Sum taps[Size];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Size; ++tap)
      taps[tap] = widened<Sum>(gpu::load_shared<T>(next_ + tap * step_));
    next_ += pitch_;
    SUBTEXEL_UNROLL
    for (int row = 0; row + 1 < Size; ++row) {
      slopes_[row] = slopes_[row + 1];
      levels_[row] = levels_[row + 1];
    }
    slopes_[Size - 1] = derived(taps);
    levels_[Size - 1] = smoothed(taps);
  }

  [[nodiscard]] SUBTEXEL_DEVICE Sum x() const { return smoothed(slopes_); }
  [[nodiscard]] SUBTEXEL_DEVICE Sum y() const { return derived(levels_); }

 private:
  int next_;
  int pitch_;
  int step_;
  Sum slopes_[Size] = {};
  Sum levels_[Size] = {};
};

}  // namespace subtexel::detail::stencil
