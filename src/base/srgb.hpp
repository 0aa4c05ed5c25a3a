// The sRGB transfer curve (IEC 61966-2-1) as one fixed sequence of IEEE operations, so that every
// back end gets the same bits. It has no branches, which lets the host compiler vectorise it.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

/// base^exponent within 4e-7 of its value, for a normal base > 0 and 0 < exponent < 1.
SUBTEXEL_SHARED float fractional_power(float base, float exponent) {
  constexpr float kLn2 = 0.69314718F;
  constexpr std::uint32_t kSqrtHalf = 0x3F3504F3;
  // base = m * 2^e with m in [sqrt(1/2), sqrt(2)); ln m = 2 atanh(s) with s = (m - 1) / (m + 1).
  const std::int32_t e = static_cast<std::int32_t>(bits_of(base) - kSqrtHalf) >> 23;
  const float m = float_with_bits(bits_of(base) - (static_cast<std::uint32_t>(e) << 23));
  const float s = (m - 1) / (m + 1);
  const float s2 = s * s;
  const float odd_terms = fmaf(fmaf(fmaf(s2, 2.0F / 9, 2.0F / 7), s2, 2.0F / 5), s2, 2.0F / 3);
  const float ln_m = s * fmaf(odd_terms, s2, 2);
  // The power is 2^n * exp(t) with n = round(exponent * e), which leaves |t| < 0.7.
  const float shifted = fmaf(exponent, static_cast<float>(e), 0x1.8p23F);
  const float rest = fmaf(exponent, static_cast<float>(e), 0x1.8p23F - shifted);
  const float t = fmaf(rest, kLn2, exponent * ln_m);
  float series = fmaf(t, 1.0F / 40320, 1.0F / 5040);
  series = fmaf(fmaf(fmaf(series, t, 1.0F / 720), t, 1.0F / 120), t, 1.0F / 24);
  series = fmaf(fmaf(fmaf(fmaf(series, t, 1.0F / 6), t, 0.5F), t, 1), t, 1);
  return float_with_bits(bits_of(series) + (bits_of(shifted) << 23));
}

/// Encoded to linear, with white at 1. Both ends of the curve extend past 0..1.
SUBTEXEL_SHARED float srgb_to_linear(float encoded) {
  const float base = fmaf(encoded - 1, 1 / 1.055F, 1);  // (encoded + 0.055) / 1.055, exact at 1
  const float curved = base * base * fractional_power(base, 0.4F);
  const float straight = encoded * (1 / 12.92F);
  return encoded > 0.04045F ? curved : straight;
}

SUBTEXEL_SHARED float linear_to_srgb(float linear) {
  const float curved = fmaf(fractional_power(linear, 1 / 2.4F) - 1, 1.055F, 1);
  const float straight = linear * 12.92F;
  const float finite = linear > 0.0031308F ? curved : straight;
  return linear < INFINITY ? finite : linear;
}

/// The linear light of an element that was converted to float in its own units.
template <class T>
SUBTEXEL_SHARED float decode_light(float value) {
  return srgb_to_linear(value * (1 / kFullScale<T>));
}

template <class T>
SUBTEXEL_SHARED float encode_light(float linear) {
  return linear_to_srgb(linear) * kFullScale<T>;
}

}  // namespace subtexel::detail
