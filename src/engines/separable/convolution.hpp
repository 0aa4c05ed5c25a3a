// The windows and polynomial weights of an ordinary resize, for the host and the device. Pillow's
// bytes depend on the last bit of these, so the order of operations is part of each.
#pragma once

#include <cmath>

#include "engines/separable/taps.hpp"

namespace subtexel::detail {

SUBTEXEL_SHARED double box_weight(double distance) {
  return distance > -0.5 && distance <= 0.5 ? 1 : 0;
}

SUBTEXEL_SHARED double triangle_weight(double distance) { return fmax(0.0, 1 - fabs(distance)); }

/// Keys's cubic, with a = Quarters / 4.
template <int Quarters>
SUBTEXEL_SHARED double keys_weight(double distance) {
  constexpr double kA = Quarters / 4.0;
  const double d = fabs(distance);
  if (d < 1) return ((kA + 2) * d - (kA + 3)) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * kA : 0;
}

inline constexpr int kPillowPrecision = 22;

/// Rounds half away from zero.
SUBTEXEL_SHARED std::int32_t rounded_weight(double weight, double scale) {
  return static_cast<std::int32_t>(weight * scale + copysign(0.5, weight));
}

/// Source pixels first..end - 1, cut to an axis of `size` and never empty.
SUBTEXEL_SHARED Interval window_within(int size, double first, double end) {
  const int begin = static_cast<int>(lesser<double>(greater(first, 0.0), size - 1));
  return {begin, static_cast<int>(lesser<double>(greater<double>(end, begin + 1), size)) - begin};
}

/// Where a filter lies for each pixel of the scaled axis. Taps outside the image are dropped.
struct Convolution {
  double begin;
  double ratio;
  double reach;  ///< in source pixels
  double step;   ///< the filter's distance for one of them
  int source_size;

  [[nodiscard]] int max_taps() const {
    return static_cast<int>(lesser<double>(2 * std::ceil(reach) + 1, source_size));
  }
  [[nodiscard]] SUBTEXEL_SHARED double centre(int index) const {
    return begin + (index + 0.5) * ratio;
  }
  [[nodiscard]] SUBTEXEL_SHARED Interval window(int index) const {
    return window_within(source_size, centre(index) - reach + 0.5, centre(index) + reach + 0.5);
  }
  [[nodiscard]] SUBTEXEL_SHARED double distance(int index, int pixel) const {
    return (pixel - centre(index) + 0.5) * step;
  }
};

}  // namespace subtexel::detail
