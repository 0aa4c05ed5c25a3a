// Bilinear demosaicing: a missing colour is the mean of its nearest two or four samples.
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

/// `at(dx, dy)` reads a neighbour.
template <class T, class At>
SUBTEXEL_SHARED Demosaiced<T> demosaic(bool is_green, const At& at) {
  if (is_green) return {mean_of<T>(at(-1, 0), at(1, 0)), at(0, 0), mean_of<T>(at(0, -1), at(0, 1))};
  return {at(0, 0), mean_of<T>(at(-1, 0), at(1, 0), at(0, -1), at(0, 1)),
          mean_of<T>(at(-1, -1), at(1, -1), at(-1, 1), at(1, 1))};
}

/// An index from -1 to `size`, mirrored about the edge pixels, which keeps its colour.
SUBTEXEL_SHARED int mirrored_once(int index, int size) {
  return index < 0 ? 1 : (index < size ? index : size - 2);
}

}  // namespace subtexel::detail
