// Sobel's arithmetic: rows first and then columns, in integers or in float64.
#pragma once

#include "base/element.hpp"
#include "subtexel/sobel.hpp"

namespace subtexel::detail {

/// Whether gradients fit in 16 bits, and the sum of their squares in 32.
template <class T, int Size>
inline constexpr bool kHasNarrowGradients = sizeof(T) == 1 && Size <= 5;

/// The type in which the CPU sums a gradient.
template <class T, int Size>
using HostGradientSum = std::conditional_t<kHasNarrowGradients<T, Size>, std::int16_t,
                                           std::conditional_t<std::is_integral_v<T>, int, double>>;

/// Sobel's smoothing: the sum with binomial weights, such as (1, 2, 1).
template <class Sum, int Size>
SUBTEXEL_SHARED Sum smoothed(const Sum (&v)[Size]) {
  if constexpr (Size == 3) {
    return static_cast<Sum>(v[0] + v[2] + 2 * v[1]);
  } else if constexpr (Size == 5) {
    return static_cast<Sum>(v[0] + v[4] + 4 * (v[1] + v[3]) + 6 * v[2]);
  } else {
    return static_cast<Sum>(v[0] + v[6] + 6 * (v[1] + v[5]) + 15 * (v[2] + v[4]) + 20 * v[3]);
  }
}

/// Sobel's derivative, such as (-1, 0, 1).
template <class Sum, int Size>
SUBTEXEL_SHARED Sum derived(const Sum (&v)[Size]) {
  if constexpr (Size == 3) {
    return static_cast<Sum>(v[2] - v[0]);
  } else if constexpr (Size == 5) {
    return static_cast<Sum>(v[4] - v[0] + 2 * (v[3] - v[1]));
  } else {
    return static_cast<Sum>(v[6] - v[0] + 4 * (v[5] - v[1]) + 5 * (v[4] - v[2]));
  }
}

/// The integer nearest to the root of `square`, given that root to within 1/4.
SUBTEXEL_SHARED int nearest_root(int square, float rough) {
  constexpr float kMagic = 0x1.8p23F;  // adding this rounds a float to a whole number
  const auto below = static_cast<int>(bits_of(rough - 0.25F + kMagic) - bits_of(kMagic));
  return below + (square > below * below + below ? 1 : 0);
}

SUBTEXEL_SHARED double magnitude_of(double x, double y) { return sqrt(x * x + y * y); }

}  // namespace subtexel::detail
