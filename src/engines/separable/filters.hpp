// The weight function of each filter, for the host and the device. Matching Pillow's bytes depends
// on the last bit of each result, so do not reorder the floating-point operations.
#pragma once

#include <cmath>
#include <numbers>

#include "base/sine.hpp"
#include "subtexel/resize.hpp"

namespace subtexel::detail {

/// Keys's cubic, at a distance that is not negative.
SUBTEXEL_SHARED double keys_weight(double a, double d) {
  if (d < 1) return ((a + 2) * d - (a + 3)) * d * d + 1;
  return d < 2 ? (((d - 5) * d + 8) * d - 4) * a : 0;
}

/// Mitchell and Netravali's cubic, with B = C = 1/3.
SUBTEXEL_SHARED double mitchell_weight(double d) {
  if (d < 1) return ((21 * d - 36) * d * d + 16) / 18;
  return d < 2 ? (((36 - 7 * d) * d - 60) * d + 32) / 18 : 0;
}

SUBTEXEL_SHARED double sinc(double d) {
  const double angle = d * std::numbers::pi;
  return d == 0 ? 1 : sine(angle) / angle;
}

/// A sinc under a Hamming window, whose constants 0.54 and 0.46 are float32 as in Pillow.
SUBTEXEL_SHARED double hamming_weight(double d) {
  if (d == 0) return 1;
  return d < 1 ? sinc(d) * (double{0.54F} + double{0.46F} * sine(d * std::numbers::pi, 1)) : 0;
}

struct FilterShape {
  Filter filter;  ///< nearest and area count as box
  /// The variants that OpenCV interpolates with: cubic has a = -0.75, and lanczos four lobes.
  bool is_opencvs = false;

  /// The filter's radius, beyond which its weight is zero.
  [[nodiscard]] SUBTEXEL_SHARED double support() const {
    switch (filter) {
      case Filter::linear:
      case Filter::hamming: return 1;
      case Filter::cubic:
      case Filter::mitchell: return 2;
      case Filter::lanczos: return is_opencvs ? 4 : 3;
      case Filter::nearest:
      case Filter::area:
      case Filter::box: break;
    }
    return 0.5;
  }

  [[nodiscard]] SUBTEXEL_SHARED double weight(double distance) const {
    const double d = fabs(distance);
    switch (filter) {
      case Filter::linear: return d < 1 ? 1 - d : 0;
      case Filter::hamming: return hamming_weight(d);
      case Filter::cubic: return keys_weight(is_opencvs ? -0.75 : -0.5, d);
      case Filter::mitchell: return mitchell_weight(d);
      case Filter::lanczos:
        return distance >= -support() && distance < support() ? sinc(d) * sinc(d / support()) : 0;
      case Filter::nearest:
      case Filter::area:
      case Filter::box: break;
    }
    return distance > -0.5 && distance <= 0.5 ? 1 : 0;
  }
};

inline FilterShape opencv_shape_of(Filter filter) {
  return {filter == Filter::cubic || filter == Filter::lanczos ? filter : Filter::linear, true};
}

}  // namespace subtexel::detail
