// What a Lut's numbers must satisfy, so that no step of a look-up overflows float32.
#pragma once

#include <cmath>

namespace subtexel::detail {

inline constexpr float kLargestLutValue = 1e37F;
inline constexpr float kNarrowestLutDomain = 1e-30F;

inline bool is_lut_value(float value) { return std::fabs(value) <= kLargestLutValue; }

inline bool is_lut_domain(float min, float max) {
  return is_lut_value(min) && is_lut_value(max) && max - min >= kNarrowestLutDomain;
}

}  // namespace subtexel::detail
