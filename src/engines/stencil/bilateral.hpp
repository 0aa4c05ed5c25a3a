// Tomasi and Manduchi's bilateral filter, over the disc that the window holds. A tap's weight is a
// Gaussian of its distance in the image, times one of its distance in colour, which is the sum of
// the channels' absolute differences. Taps are added column by column.
#pragma once

#include <cfloat>

#include "engines/stencil/job.hpp"

namespace subtexel::detail {

/// exp(-d^2 / (2 sigma^2)), computed by one fixed sequence of IEEE operations so that every back
/// end gets the same bits.
class Falloff {
 public:
  explicit Falloff(double sigma)
      : scale_(static_cast<float>(greater(-0.5 * M_LOG2E / sigma / sigma, double{-FLT_MAX}))) {}

  /// Takes d^2. The result is within 4e-6 of the true value. It is 0 below about 2^-60, and for
  /// NaN.
  SUBTEXEL_SHARED float operator()(float squared_distance) const {
    // The Gaussian is 2^(n + rest), with a whole n and |rest| <= 1/2. Adding kShift leaves n in the
    // low bits of `shifted`. A polynomial gives 2^rest, and n is added to its exponent.
    constexpr float kShift = 0x1.8p23F;
    const float shifted = fmaf(squared_distance, scale_, kShift);
    const float rest = fmaf(squared_distance, scale_, kShift - shifted);
    float power = fmaf(fmaf(rest, 0.0095828687F, 0.055906427F), rest, 0.24024098F);
    power = fmaf(fmaf(power, rest, 0.69312419F), rest, 1);
    return float_with_bits(shifted > kShift - 60 ? bits_of(power) + (bits_of(shifted) << 23) : 0);
  }

 private:
  float scale_;
};

/// How far the disc reaches up and down in its column `dx`.
SUBTEXEL_SHARED int disc_reach(int radius, int dx) {
  return static_cast<int>(sqrtf(static_cast<float>(radius * radius - dx * dx)));
}

/// Types wider than a byte average each tap's difference from this base, and add the base back at
/// the end, so that a flat image stays exactly flat.
template <class T>
SUBTEXEL_SHARED float bilateral_base(float centre) {
  return sizeof(T) == 1 ? 0 : base_for(centre);
}

/// A tap without weight adds nothing, even if it is not finite.
template <class T>
SUBTEXEL_SHARED float add_bilateral_tap(float sum, float weight, float value, float base) {
  if constexpr (sizeof(T) == 1) return fmaf(weight, value, sum);
  return fmaf(weight, weight == 0 ? 0 : value - base, sum);
}

/// If all weights are 0, as they are when the centre is not finite, the pixel keeps its value.
template <class T>
SUBTEXEL_SHARED T bilateral_mean(float sum, float weights, float centre) {
  return from_float<T>(weights == 0 ? centre : bilateral_base<T>(centre) + sum / weights);
}

/// The sums for one pixel of a single channel with holes. The result is a hole if valid taps have
/// less than half of the taps' total `share`. With a guide, a tap's share is its weight. Without
/// one, a hole has no colour to compare, so the share is only the spatial factor, and a pixel that
/// is a hole stays one.
struct BilateralHoleSum {
  SUBTEXEL_SHARED void add(float weight, float share, float value, Hole hole) {
    valid.add(weight, value, hole);
    all_shares += share;
    valid_shares += hole.is(value) ? 0 : share;
  }

  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED T mean(float centre, bool is_guided, Hole hole) const {
    if (!is_guided && hole.is(centre)) return from_float<T>(centre);
    if (valid_shares < all_shares * ValidSum::kLeastShare) return from_float<T>(hole.value);
    if (valid.weights == 0) return from_float<T>(centre);
    return ValidSum{valid.values / valid.weights, 1}.mean<T>(hole);
  }

  ValidSum valid;
  double all_shares = 0;
  double valid_shares = 0;
};

}  // namespace subtexel::detail
