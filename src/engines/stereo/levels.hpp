// The first stage: any pixels become 16-bit grey, and the left ones 8-bit colour too.
//
// A pixel stage has an area() and an at() for each pixel in it; run_pixel_stages() calls them.
#pragma once

#include "base/colour.hpp"
#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

/// The channels that count.
SUBTEXEL_SHARED int colour_channels(const Batch& image) { return image.channels < 3 ? 1 : 3; }

template <class T>
SUBTEXEL_SHARED void widen_range(Range& range, const Batch& image, int x, int y) {
  for (int c = 0; c < colour_channels(image); ++c) {
    const float value = to_float(element_at<T>(image, x, y, c));
    if (!(fabsf(value) < 0x1p120F)) continue;
    range.magnitude_bits = greater(range.magnitude_bits, bits_of(fabsf(value)));
    range.has_negative |= value < 0 ? 1 : 0;
  }
}

/// White is the least 2^k - 1 that holds the pair, so 12-bit data and floats in 0..255 keep their
/// contrast. Black is 0, or minus white if any value is negative.
template <class T>
class LevelScale {
 public:
  SUBTEXEL_SHARED explicit LevelScale(const Range* range) {
    if constexpr (sizeof(T) > 1) {
      const float most = fmaxf(float_with_bits(range->magnitude_bits), 1);
      const float power = float_with_bits(bits_of(most) & 0x7F800000);
      const float white = 2 * power - 1 < most ? 4 * power - 1 : 2 * power - 1;
      black_ = range->has_negative != 0 ? -white : 0;
      scale_ = 65535 / (white - black_);
    }
  }

  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t level(const Batch& image, int x, int y, int c) const {
    const T value = element_at<T>(image, x, y, c);
    if constexpr (sizeof(T) == 1) {
      return static_cast<std::uint16_t>(value * 257);
    } else {
      return from_float<std::uint16_t>((to_float(value) - black_) * scale_);
    }
  }

  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t grey(const Batch& image, int x, int y) const {
    const std::uint16_t first = level(image, x, y, 0);
    if (colour_channels(image) == 1) return first;
    return luma(first, level(image, x, y, 1), level(image, x, y, 2));
  }

 private:
  float black_ = 0;
  float scale_ = 0;
};

SUBTEXEL_SHARED Rect levels_area(const MatchJob& job) {
  const int margin = job.method == stereo::Method::sgm ? job.radius : 1;
  return {-margin, -margin, job.width + margin, job.height + margin};
}

template <class T>
struct GreyLevels {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return levels_area(job); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const LevelScale<T> scale(job.range);
    const int x = clamped_index(job.width - 1 - u, job.width);
    job.left_levels(u, y) = scale.grey(job.left, x, clamped_index(y, job.height));
    job.right_levels(u, y) = scale.grey(job.right, x, clamped_index(y, job.height));
  }
};

/// Red, green and blue in the low bytes.
template <class T>
struct GuideColours {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return job.quality == stereo::Quality::best ? job.image() : Rect{};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const LevelScale<T> scale(job.range);
    std::uint32_t colour = 0;
    for (int c = 0; c < 3; ++c) {
      const int channel = lesser(c, colour_channels(job.left) - 1);
      colour |= unsigned{scale.level(job.left, job.width - 1 - u, y, channel)} >> 8 << 8 * c;
    }
    job.colours(u, y) = colour;
  }
};

}  // namespace subtexel::detail::matching
