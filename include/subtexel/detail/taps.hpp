// Not public. From a coordinate to the pixels and weights along its axis.
#pragma once

#include "subtexel/border.hpp"
#include "subtexel/detail/arithmetic.hpp"

namespace subtexel::detail {

/// Rounding takes coordinates whose magnitude is below this. Others need brought_near() first.
inline constexpr double kNear = 0x1p26;
inline constexpr int kFractionBits = 24;

/// Maps any `index` into 0..size - 1 as `border` says, or to -1 where a constant border applies.
SUBTEXEL_SHARED int bordered(int index, int size, Border border) {
  if (index >= 0 && index < size) return index;
  if (border == Border::constant) return -1;
  if (border == Border::replicate || size == 1) return index < 0 ? 0 : size - 1;
  const int mirror = border == Border::reflect ? 2 * size - 1 : 2 * size - 2;
  const int period = border == Border::wrap ? size : mirror + (border == Border::reflect ? 1 : 0);
  int phase = index < 0 ? index + period : index;
  if (phase < 0 || phase >= period) phase = (index % period + period) % period;
  return phase < size ? phase : mirror - phase;
}

/// Reduces a finite coordinate to one of a magnitude below kNear that reads the same pixels.
SUBTEXEL_SHARED double brought_near(double coordinate, int size, Border border) {
  if (std::fabs(coordinate) < kNear) return coordinate;
  if (border == Border::constant || border == Border::replicate || size == 1) {
    return coordinate < 0 ? -kNear / 2 : kNear / 2;
  }
  // The remainder modulo a multiple of the border's period is computed from the bits, since the
  // result of fmod() depends on the compiler's flags.
  const std::int64_t period = border == Border::reflect101 ? 2 * size - 2 : 2 * size;
  const std::int64_t bits = wide_bits_of(coordinate);
  const std::int64_t one = std::int64_t{1} << 52;
  int shift = static_cast<int>(bits >> 52 & 0x7FF) - 1075;
  std::int64_t whole = (bits & (one - 1)) | one;
  double fraction = 0;
  if (shift < 0) {
    const std::int64_t unit = std::int64_t{1} << -shift;
    fraction = static_cast<double>(whole & (unit - 1)) / static_cast<double>(unit);
    whole >>= -shift;
  }
  for (whole %= period; shift > 0; shift -= 32) {
    whole = (whole << (shift < 32 ? shift : 32)) % period;
  }
  const double remainder = opaque(static_cast<double>(whole) + fraction);
  return coordinate < 0 ? -remainder : remainder;
}

/// A coordinate as index + fraction, with the fraction in [0, 1).
struct Position {
  int index;
  float fraction;
};

/// Rounds a coordinate of a magnitude below kNear to a multiple of 2^-24, and then half up to
/// `bits` fractional bits (0 to 24).
struct Rounding {
  /// A sum with this has an ulp of 2^-24, so its low bits hold the coordinate in fixed point.
  static constexpr double kMagic = 0x1.8p28;
  /// Bits 24 to 55 of kMagic.
  static constexpr unsigned kMagicIndex = 0xB800'0000;

  Rounding() = default;
  explicit Rounding(int bits)
      : bias(kMagic + (bits < kFractionBits ? std::ldexp(0.5, -bits) : 0)),
        mask((1 << kFractionBits) - (1 << kFractionBits >> bits)) {}

  struct Fixed {
    int index;
    int fraction;  ///< in units of 2^-24
  };

  [[nodiscard]] SUBTEXEL_SHARED Fixed fixed(double coordinate) const {
    const std::int64_t bits = wide_bits_of(coordinate + bias);
    return {static_cast<int>(static_cast<unsigned>(bits >> kFractionBits) - kMagicIndex),
            static_cast<int>(bits) & mask};
  }

  SUBTEXEL_SHARED Position operator()(double coordinate) const {
    const Fixed rounded = fixed(coordinate);
    return {rounded.index, static_cast<float>(rounded.fraction) * 0x1p-24F};
  }

  double bias = kMagic;
  int mask = 0;
};

/// How many taps lie before the pixel Position::index, and so the number of that pixel's tap.
SUBTEXEL_SHARED constexpr int taps_before(int taps) { return (taps - 1) / 2; }

/// At the fraction t, a tap's weight is its linear one plus t (1 - t) P(t - 1/2), which is exact on
/// whole pixels. This is the coefficient of P for a tap of the first half; the second mirrors it.
/// Four taps are Keys's cubic. Six are Lanczos-3 with a sum of one, fitted to within 2e-7.
SUBTEXEL_SHARED constexpr float curve_coefficient(int taps, int tap, int power) {
  constexpr float kCubic[2][2] = {{-0.25F, 0.5F}, {0.25F, -1.5F}};
  constexpr float kLanczos[3][8] = {{0.0978261903F, -0.255696177F, 0.0388002843F, 0.217098325F,
                                     -0.072191678F, -0.0975064933F, 0.0232317448F, 0.0494533554F},
                                    {-0.543478072F, 0.724633932F, 0.109131783F, -0.467335016F,
                                     -0.0195040498F, 0.229602173F, 0.0351378508F, -0.122739539F},
                                    {0.445651889F, -1.34667933F, -0.147932068F, 0.794080377F,
                                     0.0916957259F, -0.457095623F, -0.0583695993F, 0.239637136F}};
  return taps == 4 ? kCubic[tap][power] : kLanczos[tap][power];
}

SUBTEXEL_SHARED constexpr int curve_terms(int taps) { return taps == 4 ? 2 : 8; }

// The weights of the taps at the fraction t. As t is a multiple of 2^-24, 1 - t and t - 1/2 are
// exact.
template <int Taps>
SUBTEXEL_SHARED void tap_weights(float t, float (&weights)[Taps]) {
  const float rest = opaque(1 - t);
  if constexpr (Taps <= 2) {
    weights[0] = rest;
    if constexpr (Taps == 2) weights[1] = t;
  } else {
    const float bump = exact_product(t, rest);
    const float u = opaque(t - 0.5F);
    const float square = exact_product(u, u);
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps / 2; ++tap) {
      float even = curve_coefficient(Taps, tap, curve_terms(Taps) - 2);
      float odd = curve_coefficient(Taps, tap, curve_terms(Taps) - 1);
      SUBTEXEL_UNROLL
      for (int power = curve_terms(Taps) - 4; power >= 0; power -= 2) {
        even = exact_fma(even, square, curve_coefficient(Taps, tap, power));
        odd = exact_fma(odd, square, curve_coefficient(Taps, tap, power + 1));
      }
      const bool inner = tap == taps_before(Taps);
      weights[tap] = exact_fma(bump, exact_fma(u, odd, even), inner ? rest : 0);
      weights[Taps - 1 - tap] = exact_fma(bump, exact_fma(-u, odd, even), inner ? t : 0);
    }
  }
}

/// The texture unit's four weights, row by row, for fractions that are multiples of 1/256.
SUBTEXEL_SHARED void texture_weights(float across, float down, float (&weights)[4]) {
  const int a = static_cast<int>(across * 256);
  const int b = static_cast<int>(down * 256);
  const int both = (a * b + 128) >> 8;
  weights[0] = static_cast<float>(256 - a - b + both) * 0x1p-8F;
  weights[1] = static_cast<float>(a - both) * 0x1p-8F;
  weights[2] = static_cast<float>(b - both) * 0x1p-8F;
  weights[3] = static_cast<float>(both) * 0x1p-8F;
}

/// A filter's partial sums may exceed its result. So that they do not overflow near the largest
/// float32, which files use for missing data, weights for float32 are divided by this.
inline constexpr float kHeadroom = 4;
inline constexpr float kLargestFloat = 0x1.fffffep127F;

/// Multiplies a sum by kHeadroom again. A finite sum saturates at the largest float32.
SUBTEXEL_SHARED float without_headroom(float sum) {
  const float whole = exact_product(sum, kHeadroom);
  return fabsf(whole) > kLargestFloat && fabsf(sum) <= kLargestFloat ? copysignf(kLargestFloat, sum)
                                                                     : whole;
}

}  // namespace subtexel::detail
