// YUV to RGB and back, in fixed point. For 8-bit samples, coefficients have 16 fractional bits.
#pragma once

#include "base/integers.hpp"

namespace subtexel::detail {

inline constexpr int kYuvBits = 16;

SUBTEXEL_SHARED int clamped_byte(int value) { return lesser(greater(value, 0), 255); }

/// The depth of YUV samples: 8 bits in uint8, or 10 bits at the top of uint16. 10-bit YUV converts
/// to and from 16-bit RGB.
template <class T>
struct YuvDepth {
  static constexpr bool kIsDeep = sizeof(T) == 2;
  static constexpr int kGrey = kIsDeep ? 512 : 128;  ///< the chroma of no colour
  /// The fractional bits of the coefficients, chosen so that a pixel's sums fit in 32 bits.
  static constexpr int kDecodingBits = kIsDeep ? 12 : kYuvBits;
  static constexpr int kEncodingBits = kIsDeep ? 20 : kYuvBits;

  static SUBTEXEL_SHARED int level(T sample) { return sample >> (kIsDeep ? 6 : 0); }
  static SUBTEXEL_SHARED T element(int level) {
    return static_cast<T>(lesser(greater(level, 0), 2 * kGrey - 1) << (kIsDeep ? 6 : 0));
  }
};

struct YuvToRgb {
  int luma;
  int bias;  ///< takes black to 0, and rounds
  int red_v;
  int green_u;
  int green_v;
  int blue_u;

  /// What chroma adds to `luma * y`, for red, green and blue.
  struct Terms {
    int at[3];
  };

  [[nodiscard]] SUBTEXEL_SHARED Terms terms(int u, int v, int grey = 128) const {
    return {{bias + red_v * (v - grey), bias + green_u * (u - grey) + green_v * (v - grey),
             bias + blue_u * (u - grey)}};
  }

  /// One channel of RGB, from the level of the luma.
  template <class T>
  [[nodiscard]] SUBTEXEL_SHARED T decoded(int y, int term) const {
    constexpr int kWhite = (1 << 8 * sizeof(T)) - 1;
    return static_cast<T>(
        lesser(greater((luma * y + term) >> YuvDepth<T>::kDecodingBits, 0), kWhite));
  }

  /// One channel of 8-bit RGB, before it is clamped.
  [[nodiscard]] SUBTEXEL_SHARED int level(int y, int term) const {
    return (luma * y + term) >> kYuvBits;
  }
};

struct RgbToYuv {
  int y[3];
  int y_bias;
  int u[3];  ///< the weights of `u` sum to 0, as do those of `v`, so grey has no chroma
  int v[3];

  [[nodiscard]] SUBTEXEL_SHARED int luma(int red, int green, int blue) const {
    return (y[0] * red + y[1] * green + y[2] * blue + y_bias) >> kYuvBits;
  }

  /// One chroma sample, from red, green and blue summed over four pixels. `weights` is `u` or `v`.
  static SUBTEXEL_SHARED int chroma(const int (&weights)[3], int red, int green, int blue) {
    constexpr int kBias = 257 << (kYuvBits + 1);  // 128.5
    return lesser(
        (weights[0] * red + weights[1] * green + weights[2] * blue + kBias) >> (kYuvBits + 2), 255);
  }
};

}  // namespace subtexel::detail
