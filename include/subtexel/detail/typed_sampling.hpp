// Not public. The sample that sampling.hpp defines, for float32 coordinates and for a type,
// channels, filter and border that are known at compile time.
#pragma once

#include "subtexel/detail/sampling.hpp"
#include "subtexel/fill.hpp"

namespace subtexel::detail {

constexpr Type type_of(std::uint8_t /*element*/) { return Type::uint8; }
constexpr Type type_of(std::uint16_t /*element*/) { return Type::uint16; }
constexpr Type type_of(std::int16_t /*element*/) { return Type::int16; }
constexpr Type type_of(Half /*element*/) { return Type::float16; }
constexpr Type type_of(float /*element*/) { return Type::float32; }

struct SampledImage {
  const std::uint8_t* origin;
  Strides strides;
  int width;
  int height;
  float fill[4];
};

/// Throws Error unless the image has this type and these channels.
SampledImage sampled_image(const ImageView& image, Type type, int channels, const Fill& fill);

/// The biased exponents of kNear, and of infinity and NaN.
inline constexpr int kFarExponent = 127 + 26;
inline constexpr int kLastExponent = 255;

SUBTEXEL_SHARED int exponent_of(float value) {
  return static_cast<int>(opaque(bits_of(value)) >> 23 & 0xFF);
}

/// Does the work of brought_near() and Rounding for a finite coordinate, without float64.
template <int Taps, Border Outside>
SUBTEXEL_SHARED Position position_of(float coordinate, int size) {
  if (exponent_of(coordinate) >= kFarExponent) {
    int whole = 1 << 25;
    if (Outside != Border::constant && Outside != Border::replicate && size > 1) {
      // It is a whole number, its significand times a power of two.
      const int period = Outside == Border::reflect101 ? 2 * size - 2 : 2 * size;
      whole = static_cast<int>((bits_of(coordinate) & 0x7F'FFFF) | 0x80'0000) % period;
      SUBTEXEL_NO_UNROLL
      for (int doublings = exponent_of(coordinate) - (127 + 23); doublings > 0; --doublings)
        whole = 2 * whole - (2 * whole >= period ? period : 0);
    }
    return {coordinate < 0 ? -whole : whole, 0};
  }
  // Only a magnitude below 1/2 has bits past 2^-24, and a sum with 1/2 rounds those away.
  const float shift = fabsf(coordinate) < 0.5F ? copysignf(0.5F, coordinate) : 0;
  const float rounded = opaque(opaque(coordinate + shift) - shift);
  const float whole = opaque(floorf(rounded));
  const float fraction = opaque(rounded - whole);
  if constexpr (Taps == 1) return {static_cast<int>(whole) + (fraction >= 0.5F ? 1 : 0), 0};
  return {static_cast<int>(whole), fraction};
}

template <class T, int Channels, int Taps, Border Outside>
SUBTEXEL_SHARED void sample_typed(const SampledImage& image, float x, float y, float (&texel)[4]) {
  SUBTEXEL_UNROLL
  for (int c = 0; c < Channels; ++c) texel[c] = image.fill[c];
  if (exponent_of(x) == kLastExponent || exponent_of(y) == kLastExponent) return;
  const Position across = position_of<Taps, Outside>(x, image.width);
  const Position down = position_of<Taps, Outside>(y, image.height);
  const int left = across.index - taps_before(Taps);
  const int top = down.index - taps_before(Taps);
  if (Outside == Border::constant &&
      (left <= -Taps || left >= image.width || top <= -Taps || top >= image.height)) {
    return;
  }
  int columns[Taps];
  int rows[Taps];
  SUBTEXEL_UNROLL
  for (int tap = 0; tap < Taps; ++tap) {
    columns[tap] = bordered(left + tap, image.width, Outside);
    rows[tap] = bordered(top + tap, image.height, Outside);
  }
  float column_weights[Taps];
  float row_weights[Taps];
  tap_weights(across.fraction, column_weights);
  tap_weights(down.fraction, row_weights);
  SUBTEXEL_UNROLL
  for (int c = 0; c < Channels; ++c) {
    float sums[Taps];
    SUBTEXEL_UNROLL
    for (int row = 0; row < Taps; ++row) {
      float values[Taps];
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Taps; ++tap) {
        const std::int64_t offset = rows[row] * image.strides.row +
                                    columns[tap] * image.strides.pixel + c * image.strides.channel;
        const bool is_fill = Outside == Border::constant && (rows[row] | columns[tap]) < 0;
        values[tap] =
            is_fill ? image.fill[c] : to_float(PlainReader::read<T>(image.origin + offset));
      }
      sums[row] = blend<float>(column_weights, values, across.fraction);
    }
    texel[c] = blend<float>(row_weights, sums, down.fraction);
  }
}

}  // namespace subtexel::detail
