// Integer helpers for both the host and the device.
#pragma once

#include "subtexel/detail/arithmetic.hpp"

// For short loops inside one that the host compiler should vectorise.
#ifdef __CUDACC__
#define SUBTEXEL_ALWAYS_UNROLL SUBTEXEL_UNROLL
#else
#define SUBTEXEL_ALWAYS_UNROLL _Pragma("GCC unroll 8")
#endif

namespace subtexel::detail {

template <class T>
SUBTEXEL_SHARED constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
SUBTEXEL_SHARED constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

/// divide_up(), round_up() and round_down() need value >= 0 and a positive second argument.
template <class T, class U>
SUBTEXEL_SHARED constexpr T divide_up(T value, U divisor) {
  return static_cast<T>((value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor));
}

template <class T, class U>
SUBTEXEL_SHARED constexpr T round_up(T value, U multiple) {
  return divide_up(value, multiple) * static_cast<T>(multiple);
}

template <class T, class U>
SUBTEXEL_SHARED constexpr T round_down(T value, U multiple) {
  return value / static_cast<T>(multiple) * static_cast<T>(multiple);
}

}  // namespace subtexel::detail
