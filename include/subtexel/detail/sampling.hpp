// Not public. The definition of a sample, which every kernel must equal.
#pragma once

#include <type_traits>

#include "subtexel/detail/taps.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/view.hpp"

namespace subtexel::detail {

/// The layout of an image of 1 to 4 channels, and how to read between and beyond its pixels.
struct SampleSource {
  Strides strides;
  int width;
  int height;
  int channels;
  Type type;
  int taps;  ///< along each axis: 1, 2, 4 or 6
  Rounding rounding;
  bool texture_weights;
  bool
      premultiply;  ///< whether colours are multiplied by alpha, the last channel, as they are read
  Border border;
  float fill[4];  ///< premultiplied, if the pixels are
};

/// The filter's taps along each axis, or 0 for a filter that only resize() has.
constexpr int taps_of(Filter filter) {
  switch (filter) {
    case Filter::nearest: return 1;
    case Filter::linear: return 2;
    case Filter::cubic: return 4;
    case Filter::lanczos: return 6;
    case Filter::area:
    case Filter::box:
    case Filter::hamming:
    case Filter::mitchell: break;
  }
  return 0;
}

struct PlainReader {
  template <class T>
  static SUBTEXEL_SHARED T read(const std::uint8_t* address) {
    return *reinterpret_cast<const T*>(address);
  }
};

/// The weighted sum of `values`, as a chain of fma in tap order. If T is floating-point and
/// `fraction` is 0, the result is the centre tap alone, so that a NaN beside it does not spread.
template <class T, int Taps>
SUBTEXEL_SHARED float blend(const float (&weights)[Taps], const float (&values)[Taps],
                            float fraction) {
  if constexpr (Taps == 1) return values[0];
  constexpr bool kHasHeadroom = Taps > 2 && std::is_same_v<T, float>;
  constexpr float kScale = kHasHeadroom ? 1 / kHeadroom : 1;
  float sum = exact_product(weights[0] * kScale, values[0]);
  SUBTEXEL_UNROLL
  for (int tap = 1; tap < Taps; ++tap) sum = exact_fma(weights[tap] * kScale, values[tap], sum);
  if constexpr (kHasHeadroom) sum = without_headroom(sum);
  return !std::is_integral_v<T> && fraction == 0 ? values[taps_before(Taps)] : sum;
}

/// The texture unit rounds a blend of integers to a 16-bit level. This converts that level to the
/// image's units.
template <class T>
SUBTEXEL_SHARED float from_texture_level(float level) {
  return sizeof(T) == 1 ? exact_quotient(level, 257) : level;
}

/// The texture unit's bilinear blend of four pixels, which `values` holds row by row.
template <class T>
SUBTEXEL_SHARED float blend_as_texture(const float (&weights)[4], const float (&values)[4]) {
  float sum = 0;
  SUBTEXEL_UNROLL
  for (int tap = 0; tap < 4; ++tap) {
    if (std::is_integral_v<T> || weights[tap] != 0) sum = exact_fma(weights[tap], values[tap], sum);
  }
  if constexpr (!std::is_integral_v<T>) return sum;
  // The sum and this fma are exact, so the floor is the only rounding: half up, to a 16-bit level.
  return from_texture_level<T>(floorf(exact_fma(sum, sizeof(T) == 1 ? 257.0F : 1.0F, 0.5F)));
}

/// Whether the whole window, whose first tap is (first_x, first_y), lies in a constant border.
SUBTEXEL_SHARED bool sees_only_fill(const SampleSource& source, int taps, int first_x,
                                    int first_y) {
  return source.border == Border::constant && (first_x <= -taps || first_x >= source.width ||
                                               first_y <= -taps || first_y >= source.height);
}

/// The pixels under one sample.
template <class Reader, class T, int Taps>
class Neighbourhood {
 public:
  SUBTEXEL_SHARED Neighbourhood(const SampleSource& source, const std::uint8_t* origin, int first_x,
                                int first_y)
      : source_(source), origin_(origin), first_y_(first_y) {
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap) {
      columns_[tap] = bordered(first_x + tap, source.width, source.border);
    }
  }

  [[nodiscard]] SUBTEXEL_SHARED int row(int tap) const {
    return bordered(first_y_ + tap, source_.height, source_.border);
  }

  [[nodiscard]] SUBTEXEL_SHARED float at(int row, int tap, int channel) const {
    if (row < 0 || columns_[tap] < 0) return source_.fill[channel];
    const Strides& strides = source_.strides;
    const std::uint8_t* pixel = origin_ + row * strides.row + columns_[tap] * strides.pixel;
    const float value = to_float(Reader::template read<T>(pixel + channel * strides.channel));
    const int last = source_.channels - 1;
    if (!source_.premultiply || channel == last) return value;
    return exact_product(value, to_float(Reader::template read<T>(pixel + last * strides.channel)));
  }

 private:
  const SampleSource& source_;
  const std::uint8_t* origin_;
  int first_y_;
  int columns_[Taps];
};

template <class Reader, class T, int Taps>
SUBTEXEL_SHARED void sample_window(const SampleSource& source, const std::uint8_t* origin,
                                   Position x, Position y, float (&texel)[4]) {
  const Neighbourhood<Reader, T, Taps> window(source, origin, x.index - taps_before(Taps),
                                              y.index - taps_before(Taps));
  int rows[Taps];
  SUBTEXEL_UNROLL
  for (int tap = 0; tap < Taps; ++tap) rows[tap] = window.row(tap);
  if constexpr (Taps == 2) {
    if (source.texture_weights) {
      float weights[4];
      texture_weights(x.fraction, y.fraction, weights);
      SUBTEXEL_NO_UNROLL
      for (int c = 0; c < source.channels; ++c) {
        texel[c] =
            blend_as_texture<T>(weights, {window.at(rows[0], 0, c), window.at(rows[0], 1, c),
                                          window.at(rows[1], 0, c), window.at(rows[1], 1, c)});
      }
      return;
    }
  }
  float across[Taps];
  float down[Taps];
  tap_weights(x.fraction, across);
  tap_weights(y.fraction, down);
  SUBTEXEL_NO_UNROLL
  for (int c = 0; c < source.channels; ++c) {
    float sums[Taps];
    SUBTEXEL_NO_UNROLL
    for (int row = 0; row < Taps; ++row) {
      float values[Taps];
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Taps; ++tap) values[tap] = window.at(rows[row], tap, c);
      // As floats, since the fill of an integer image may be NaN.
      sums[row] = blend<float>(across, values, x.fraction);
    }
    texel[c] = blend<float>(down, sums, y.fraction);
  }
}

/// Samples the image at (x, y), and writes a value for each channel to `texel`. `Reader::read`
/// loads one element.
template <class Reader, class T>
SUBTEXEL_SHARED void sample_as(const SampleSource& source, const std::uint8_t* origin, double x,
                               double y, float (&texel)[4]) {
  if (is_finite(x) && is_finite(y)) {
    const Position column = source.rounding(brought_near(x, source.width, source.border));
    const Position row = source.rounding(brought_near(y, source.height, source.border));
    const int before = taps_before(source.taps);
    if (!sees_only_fill(source, source.taps, column.index - before, row.index - before)) {
      switch (source.taps) {
        case 1: return sample_window<Reader, T, 1>(source, origin, column, row, texel);
        case 2: return sample_window<Reader, T, 2>(source, origin, column, row, texel);
        case 4: return sample_window<Reader, T, 4>(source, origin, column, row, texel);
        default: return sample_window<Reader, T, 6>(source, origin, column, row, texel);
      }
    }
  }
  SUBTEXEL_UNROLL
  for (int c = 0; c < 4; ++c) texel[c] = source.fill[c];
}

template <class Reader>
SUBTEXEL_SHARED void sample_any(const SampleSource& source, const std::uint8_t* origin, double x,
                                double y, float (&texel)[4]) {
  switch (source.type) {
    case Type::uint8: return sample_as<Reader, std::uint8_t>(source, origin, x, y, texel);
    case Type::uint16: return sample_as<Reader, std::uint16_t>(source, origin, x, y, texel);
    case Type::float16: return sample_as<Reader, Half>(source, origin, x, y, texel);
    case Type::float32: return sample_as<Reader, float>(source, origin, x, y, texel);
    case Type::int16: return sample_as<Reader, std::int16_t>(source, origin, x, y, texel);
    case Type::int32:  // The rest are refused before a SampleSource is made.
    case Type::boolean:
    case Type::int8:
    case Type::uint32:
    case Type::uint64:
    case Type::complex64:
    case Type::int64:
    case Type::float64:
    case Type::bfloat16: return;
  }
}

}  // namespace subtexel::detail
