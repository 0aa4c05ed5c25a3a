// The arithmetic of `invalid`. A hole weighs nothing, and a result is a hole where less than half
// of its weight is valid.
#pragma once

#include "base/pixel_index.hpp"

namespace subtexel::detail {

/// The value that marks a hole in an image of TypeSet::filter.
struct Hole {
  Hole() = default;
  Hole(double invalid, Type type)
      : value(with_element<TypeSet::filter>(type, [&](auto element) {
          return to_float(from_float<decltype(element)>(static_cast<float>(invalid)));
        })) {}

  [[nodiscard]] SUBTEXEL_SHARED bool is(float other) const {
    return (other == value) | ((other != other) & (value != value));
  }

  float value = 0;
};

/// A weighted mean of the valid values. It is summed in float64, whose errors are too small to
/// take a float32 result outside the range of those values.
struct ValidSum {
  /// A share of exactly a half counts as valid, however its weights were rounded.
  static constexpr double kLeastShare = 0.5 - 1e-6;

  SUBTEXEL_SHARED void add(double weight, float value, Hole hole) {
    const bool counts = !hole.is(value) & (weight != 0);
    values += counts ? weight * value : 0;
    weights += counts ? weight : 0;
  }

  SUBTEXEL_SHARED void add(double weight, const ValidSum& part) {
    values += weight != 0 ? weight * part.values : 0;
    weights += weight * part.weights;
  }

  /// The mean of the valid values, or the hole's value if they have less than half of the weight.
  /// The weights of all taps, valid or not, must sum to one. Integers round half up.
  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED T mean(Hole hole) const {
    constexpr double kHalf = 0.5 + 1e-9;
    const double exact = weights < kLeastShare ? hole.value : values / weights;
    return from_double<T>(std::is_integral_v<T> ? floor(exact + kHalf) : exact);
  }

  double values = 0;
  double weights = 0;
};

}  // namespace subtexel::detail
