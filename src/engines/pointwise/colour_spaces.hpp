// Between sRGB and HSV or CIE Lab under D65. Each map changes a pixel of three channels in place.
#pragma once

#include "base/srgb.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

/// Rounds to the nearest integer, for magnitudes below 2^22. The last place of 1.5 * 2^23 is 1.
SUBTEXEL_SHARED float rounded(float value) { return value + 0x1.8p23F - 0x1.8p23F; }

/// rounded() as an int, which is read from the low bits of the sum.
SUBTEXEL_SHARED int rounded_to_int(float value) {
  return static_cast<int>(bits_of(value + 0x1.8p23F) - bits_of(0x1.8p23F));
}

/// A whole turn of hue.
template <class T>
inline constexpr float kHueTurn = sizeof(T) == 1 ? 180 : (std::is_integral_v<T> ? 65535 : 360);

/// Lab is stored as L * kLightness, (a + kOffset) * kColour and (b + kOffset) * kColour.
template <class T>
struct LabUnits {
  static constexpr bool kIsScaled = std::is_integral_v<T>;
  static constexpr float kLightness = kIsScaled ? kFullScale<T> / 100 : 1;
  static constexpr float kColour = kIsScaled ? kFullScale<T> / 255 : 1;
  static constexpr float kOffset = kIsScaled ? 128 : 0;
};

/// Lab's f(t) is the cube root of t above kLabKnee, and kLabSlope * t + kLabFoot otherwise.
inline constexpr float kLabKnee = 0.008856F;
inline constexpr float kLabSlope = 7.787F;
inline constexpr float kLabFoot = 16.0F / 116;

template <class T>
struct RgbToHsv {
  SUBTEXEL_SHARED void operator()(T (&pixel)[3]) const {
    using Level = std::conditional_t<sizeof(T) == 1, std::int16_t, float>;
    const auto red = widened<Level>(pixel[0]);
    const auto green = widened<Level>(pixel[1]);
    const auto blue = widened<Level>(pixel[2]);
    const Level value = greater(greater(red, green), blue);
    const auto spread = static_cast<Level>(value - lesser(lesser(red, green), blue));
    // The hue in sixths of a turn, times the spread, for each channel that could be the greatest.
    const auto near_red = static_cast<Level>(green - blue);
    const auto near_green = static_cast<Level>(blue - red + 2 * spread);
    const auto near_blue = static_cast<Level>(red - green + 4 * spread);
    const Level hue = value == red ? near_red : (value == green ? near_green : near_blue);
    if constexpr (sizeof(T) == 1) {
      // OpenCV divides by multiplying with a reciprocal of 12 fractional bits, and rounds halves
      // up.
      const auto quotient = [](Level dividend, float scale, Level divisor) {
        constexpr float kTwelveBits = 0x1.8p11F;  // the last place of a sum with it is 2^-12
        const float reciprocal =
            scale / to_float(greater<Level>(divisor, 1)) + kTwelveBits - kTwelveBits;
        return static_cast<Level>(rounded_to_int(fmaf(to_float(dividend), reciprocal, 0x1p-13F)));
      };
      const Level angle = quotient(hue, 30, spread);
      pixel[0] = static_cast<T>(angle < 0 ? angle + 180 : angle);
      pixel[1] = static_cast<T>(quotient(spread, 255, value));
      pixel[2] = static_cast<T>(value);
    } else {
      const float sixths = spread == 0 ? 0 : hue / spread;
      pixel[0] = from_float<T>((sixths < 0 ? sixths + 6 : sixths) * (kHueTurn<T> / 6));
      pixel[1] = from_float<T>(value == 0 ? 0 : spread / value * kFullScale<T>);
      pixel[2] = from_float<T>(value);
    }
  }
};

template <class T>
struct HsvToRgb {
  SUBTEXEL_SHARED void operator()(T (&pixel)[3]) const {
    const float sixths = to_float(pixel[0]) * (6 / kHueTurn<T>);
    const float value = to_float(pixel[2]);
    const float spread = value * to_float(pixel[1]) * (1 / kFullScale<T>);
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) {
      // Over a turn of hue, a channel falls for one sixth, stays low for two, rises for one and
      // stays high for two. `fall` is 0 where it is high, and 1 where it is low.
      const float turned = sixths + static_cast<float>(5 - 2 * c);
      const float phase = turned - 6 * floorf(turned * (1.0F / 6));
      const float fall = greater(lesser(lesser(phase, 4 - phase), 1.0F), 0.0F);
      pixel[c] = from_float<T>(fmaf(-spread, fall, value));
    }
  }
};

/// Stores L, a and b, given f(X / Xn), f(Y / Yn) and f(Z / Zn).
template <class T>
SUBTEXEL_SHARED void store_lab(const float (&roots)[3], T (&pixel)[3]) {
  using Units = LabUnits<T>;
  constexpr float kZero = Units::kOffset * Units::kColour;
  const float lab[] = {fmaf(roots[1], 116 * Units::kLightness, -16 * Units::kLightness),
                       fmaf(roots[0] - roots[1], 500 * Units::kColour, kZero),
                       fmaf(roots[1] - roots[2], 200 * Units::kColour, kZero)};
  SUBTEXEL_ALWAYS_UNROLL
  for (int c = 0; c < 3; ++c) {
    if constexpr (sizeof(T) == 1) {
      pixel[c] = static_cast<T>(rounded_to_int(lab[c]));  // every colour of sRGB fits
    } else {
      pixel[c] = from_float<T>(lab[c]);
    }
  }
}

template <class T>
struct RgbToLab {
  SUBTEXEL_SHARED void operator()(T (&pixel)[3]) const {
    constexpr float kMatrix[3][3] = {{0.433953F, 0.376219F, 0.189828F},
                                     {0.212671F, 0.715160F, 0.072169F},
                                     {0.017758F, 0.109477F, 0.872765F}};
    float light[3];
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) light[c] = decode_light<T>(to_float(pixel[c]));
    float roots[3];
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) {
      const float share =
          fmaf(kMatrix[c][0], light[0], fmaf(kMatrix[c][1], light[1], kMatrix[c][2] * light[2]));
      const float root = fractional_power(share, 1.0F / 3);
      roots[c] = share > kLabKnee ? root : fmaf(share, kLabSlope, kLabFoot);
    }
    store_lab(roots, pixel);
  }
};

/// For bytes, OpenCV rounds linear light and XYZ to eighths of a level, which moves dark colours by
/// up to 3 levels. This rounds at the same points to match it. Arithmetic replaces OpenCV's tables,
/// since lookups would keep the loop from being vectorised.
template <>
struct RgbToLab<std::uint8_t> {
  static constexpr float kWhite = 8 * 255;

  SUBTEXEL_SHARED void operator()(std::uint8_t (&pixel)[3]) const {
    constexpr float kMatrix[3][3] = {{1777, 1541, 778}, {871, 2929, 296}, {73, 448, 3575}};
    float light[3];
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) light[c] = linear_eighths(to_float(pixel[c]));
    float roots[3];
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) {
      float sum = 0x1p-13F;  // so that halves round up
      SUBTEXEL_ALWAYS_UNROLL
      for (int from = 0; from < 3; ++from) sum = fmaf(kMatrix[c][from] / 4096, light[from], sum);
      const float share = rounded(sum) * (1 / kWhite);
      const float root = cube_root(share);
      roots[c] = share > kLabKnee ? root : fmaf(share, kLabSlope, kLabFoot);
    }
    store_lab(roots, pixel);
  }

  /// Decodes an sRGB level to linear light, in whole eighths of a level. For the levels 11 to 255,
  /// the polynomial rounds to the same integer as the exact curve.
  static SUBTEXEL_SHARED float linear_eighths(float level) {
    constexpr double kStep = 1.0 / 255;
    constexpr float kTerms[] = {
        static_cast<float>(109.3132546 * kStep * kStep * kStep * kStep * kStep),
        static_cast<float>(-450.5432948 * kStep * kStep * kStep * kStep),
        static_cast<float>(1199.0785788 * kStep * kStep * kStep),
        static_cast<float>(1123.4272311 * kStep * kStep),
        static_cast<float>(56.5099091 * kStep),
        2.3851856F};
    float curved = kTerms[0];
    SUBTEXEL_ALWAYS_UNROLL
    for (int term = 1; term < 6; ++term) curved = fmaf(curved, level, kTerms[term]);
    return rounded(level > 10 ? curved : level * (8 / 12.92F));
  }

  /// The cube root, to within 3e-5. Subtracting a third of the float's bits from a constant gives a
  /// first guess at value^(-1/3), which two Newton steps refine without a division.
  static SUBTEXEL_SHARED float cube_root(float value) {
    float inverse = float_with_bits(0x54A2'3000 - (bits_of(value) >> 16) * 0x5555);
    const float third = value * (-1.0F / 3);
    SUBTEXEL_ALWAYS_UNROLL
    for (int step = 0; step < 2; ++step)
      inverse *= fmaf(third * inverse, inverse * inverse, 4.0F / 3);
    return value * inverse * inverse;
  }
};

template <class T>
struct LabToRgb {
  SUBTEXEL_SHARED void operator()(T (&pixel)[3]) const {
    using Units = LabUnits<T>;
    constexpr float kMatrix[3][3] = {{3.079933F, -1.537150F, -0.542783F},
                                     {-0.921235F, 1.875991F, 0.045244F},
                                     {0.052891F, -0.204043F, 1.151152F}};
    const auto colour = [&](int c) {
      return fmaf(to_float(pixel[c]), 1 / Units::kColour, -Units::kOffset);
    };
    const float middle = fmaf(to_float(pixel[0]), 1 / (116 * Units::kLightness), kLabFoot);
    const float roots[] = {fmaf(colour(1), 1.0F / 500, middle), middle,
                           fmaf(colour(2), -1.0F / 200, middle)};
    float shares[3];
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) {
      const float cube = roots[c] * roots[c] * roots[c];
      shares[c] = cube > kLabKnee ? cube : (roots[c] - kLabFoot) * (1 / kLabSlope);
    }
    SUBTEXEL_ALWAYS_UNROLL
    for (int c = 0; c < 3; ++c) {
      pixel[c] = from_float<T>(encode_light<T>(fmaf(
          kMatrix[c][0], shares[0], fmaf(kMatrix[c][1], shares[1], kMatrix[c][2] * shares[2]))));
    }
  }
};

/// Calls `visitor` with the job's map, and an element of its type.
template <class Visitor>
inline __attribute__((always_inline)) void with_colour_map(const ColourSpaceJob& job,
                                                           const Visitor& visitor) {
  with_element(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (job.space == ColourSpace::hsv)
      return job.from_rgb ? visitor(RgbToHsv<T>{}, element) : visitor(HsvToRgb<T>{}, element);
    job.from_rgb ? visitor(RgbToLab<T>{}, element) : visitor(LabToRgb<T>{}, element);
  });
}

}  // namespace subtexel::detail
