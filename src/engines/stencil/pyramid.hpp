// A step of Burt and Adelson's pyramid: the binomial filter of 5x5, down the columns and then along
// the rows, at every other pixel.
#pragma once

#include "engines/stencil/gradient.hpp"

namespace subtexel::detail {

template <class T>
using PyramidSum = std::conditional_t<sizeof(T) == 1, std::uint16_t,
                                      std::conditional_t<std::is_integral_v<T>, int, double>>;

/// Integers round half up.
template <class T>
SUBTEXEL_SHARED T pyramid_mean(const PyramidSum<T> (&columns)[5]) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>((smoothed(columns) + 128) >> 8);
  } else {
    return from_double<T>(smoothed(columns) / 256);
  }
}

}  // namespace subtexel::detail
