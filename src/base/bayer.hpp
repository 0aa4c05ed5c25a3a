// Demosaicing. In the bilinear kind, a missing colour is the mean of its nearest two or four
// samples.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

template <class T>
SUBTEXEL_SHARED T mean_of(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((a + b + 1) >> 1);
  } else {
    return from_float<T>((to_float(a) + to_float(b)) * 0.5F);
  }
}

template <class T>
SUBTEXEL_SHARED T mean_of(T a, T b, T c, T d) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((a + b + c + d + 2) >> 2);
  } else {
    return from_float<T>(((to_float(a) + to_float(b)) + (to_float(c) + to_float(d))) * 0.25F);
  }
}

/// Every row of a mosaic has green and one other colour.
template <class T>
struct Demosaiced {
  T of_this_row;
  T green;
  T of_other_rows;
};

/// Bilinear demosaicing of one pixel. `at(dx, dy)` reads the sample at that offset from it.
template <class T, class At>
SUBTEXEL_SHARED Demosaiced<T> demosaic(bool is_green, const At& at) {
  if (is_green) return {mean_of<T>(at(-1, 0), at(1, 0)), at(0, 0), mean_of<T>(at(0, -1), at(0, 1))};
  return {at(0, 0), mean_of<T>(at(-1, 0), at(1, 0), at(0, -1), at(0, 1)),
          mean_of<T>(at(-1, -1), at(1, -1), at(-1, 1), at(1, 1))};
}

/// Malvar, He and Cutler (2004) add to those means a share of the curvature of the pixel's own
/// colour, since edges are mostly common to all three. Their weights are sixteenths.
template <class T, class At>
SUBTEXEL_SHARED Demosaiced<T> demosaic_by_malvar(bool is_green, const At& at) {
  using Sum = std::conditional_t<std::is_integral_v<T>, int, float>;
  const auto pair = [&](int dx, int dy) {
    return widened<Sum>(at(-dx, -dy)) + widened<Sum>(at(dx, dy));
  };
  const auto finished = [](Sum sixteenths) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(
          lesser(greater((sixteenths + 8) >> 4, 0), static_cast<int>(kFullScale<T>)));
    } else {
      return from_float<T>(sixteenths * 0.0625F);
    }
  };
  const auto centre = widened<Sum>(at(0, 0));
  const Sum across = pair(1, 0);
  const Sum down = pair(0, 1);
  const Sum far_across = pair(2, 0);
  const Sum far_down = pair(0, 2);
  const Sum corners = pair(1, 1) + pair(-1, 1);
  const Sum far = far_across + far_down;
  const Sum at_green = 10 * centre - 2 * corners;
  const T same = at(0, 0);
  const T beside = finished(at_green + 8 * across + (far_down - 2 * far_across));
  const T above = finished(at_green + 8 * down + (far_across - 2 * far_down));
  const T green = finished(8 * centre + 4 * (across + down) - 2 * far);
  const T opposite = finished(12 * centre + 4 * corners - 3 * far);
  return {is_green ? beside : same, is_green ? same : green, is_green ? above : opposite};
}

/// Applies reflect101 to an index from -1 to `size`. That keeps the index's parity, and so its
/// colour in the mosaic.
SUBTEXEL_SHARED int mirrored_once(int index, int size) {
  return index < 0 ? 1 : (index < size ? index : size - 2);
}

}  // namespace subtexel::detail
