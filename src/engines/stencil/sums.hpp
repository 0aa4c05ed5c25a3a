// The types of an integral image.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

template <class T>
using WideSum = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

template <class Target, class Sum>
SUBTEXEL_SHARED Target from_sum(Sum sum) {
  if constexpr (std::is_same_v<Target, std::int32_t>) {
    return static_cast<Target>(lesser<Sum>(greater<Sum>(sum, INT32_MIN), INT32_MAX));
  } else {
    return static_cast<Target>(sum);
  }
}

}  // namespace subtexel::detail
