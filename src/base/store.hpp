// What a kernel does to each element as it writes it. Any engine may use this.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

/// A float32 division by a known number, as one multiplication and two fma. With the correctly
/// rounded reciprocal, one correction gives the correctly rounded quotient of any finite dividend.
struct KnownDivisor {
  float value = 1;
  float reciprocal = 1;

  static SUBTEXEL_SHARED constexpr KnownDivisor of(float value) { return {value, 1 / value}; }

  [[nodiscard]] SUBTEXEL_SHARED float divide(float dividend) const {
    const float near = dividend * reciprocal;
    return fmaf(fmaf(-near, value, dividend), reciprocal, near);
  }
};

/// An integer target gets the source's full range mapped onto its own. A floating-point target gets
/// (x / white - mean) / deviation.
struct Store {
  struct Channel {
    float mean = 0;
    KnownDivisor deviation;

    template <class T>
    [[nodiscard]] SUBTEXEL_SHARED float normalised(T element) const {
      if constexpr (std::is_integral_v<T>) {
        constexpr KnownDivisor kWhite{kFullScale<T>, 1 / kFullScale<T>};
        return deviation.divide(kWhite.divide(to_float(element)) - mean);
      } else {
        return (to_float(element) - mean) / deviation.value;
      }
    }

    /// `element` as it is stored in a target whose elements are `To`.
    template <class To, class T>
    [[nodiscard]] SUBTEXEL_SHARED To finished(T element) const {
      if constexpr (std::is_integral_v<To>) {
        return change_depth<To>(element);
      } else {
        return from_float<To>(normalised(element));
      }
    }
  };

  Channel channels[4];
};

}  // namespace subtexel::detail
