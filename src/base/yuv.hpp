// 8-bit YUV to RGB and back, with coefficients over 2^16.
#pragma once

#include "base/integers.hpp"

namespace subtexel::detail {

inline constexpr int kYuvBits = 16;

SUBTEXEL_SHARED int clamped_byte(int value) { return lesser(greater(value, 0), 255); }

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

  [[nodiscard]] SUBTEXEL_SHARED Terms terms(int u, int v) const {
    return {{bias + red_v * (v - 128), bias + green_u * (u - 128) + green_v * (v - 128),
             bias + blue_u * (u - 128)}};
  }

  /// Before clamping.
  [[nodiscard]] SUBTEXEL_SHARED int level(int y, int term) const {
    return (luma * y + term) >> kYuvBits;
  }
};

struct RgbToYuv {
  int y[3];
  int y_bias;
  int u[3];  ///< these sum to 0, as do the next, so grey has no colour
  int v[3];

  [[nodiscard]] SUBTEXEL_SHARED int luma(int red, int green, int blue) const {
    return (y[0] * red + y[1] * green + y[2] * blue + y_bias) >> kYuvBits;
  }

  /// From the sums of four pixels. `weights` is u or v.
  static SUBTEXEL_SHARED int chroma(const int (&weights)[3], int red, int green, int blue) {
    constexpr int kBias = 257 << (kYuvBits + 1);  // 128.5
    return lesser(
        (weights[0] * red + weights[1] * green + weights[2] * blue + kBias) >> (kYuvBits + 2), 255);
  }
};

}  // namespace subtexel::detail
