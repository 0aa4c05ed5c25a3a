// The matcher's first stage. It converts both images to 16-bit grey levels, and the left image to
// 8-bit colour as well.
//
// A pixel stage has an area() and an at() for each pixel in it; run_pixel_stages() calls them.
#pragma once

#include "base/colour.hpp"
#include "engines/stereo/level_scale.hpp"

namespace subtexel::detail::matching {

/// The vertical offset at which an image is read, in 1/64 of a row. Positive is down.
SUBTEXEL_SHARED int row_offset_of(const MatchJob& job, const Eye& eye) {
  if (!eye.is_offset) return 0;
  return job.finds_row_offset ? job.alignment->row_offset : job.given_row_offset;
}

/// Reads one row of an image as 16-bit levels, by mirrored columns. A fractional row offset
/// interpolates linearly between two rows. Borders replicate.
template <class T>
class LevelRow {
 public:
  SUBTEXEL_SHARED LevelRow(const MatchJob& job, const Eye& eye, int y)
      : image_(eye.image), scale_(job.finds_scale ? *job.found_scale : job.given_scale) {
    const int offset = row_offset_of(job, eye);
    const int upper = clamped_index(y, job.height) + (offset >> 6);
    rows_[0] = clamped_index(upper, job.height);
    rows_[1] = clamped_index(upper + 1, job.height);
    lower_weight_ = offset & (kSubpixels - 1);
  }

  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t level(int u, int c) const {
    const int x = clamped_index(image_.width - 1 - u, image_.width);
    const std::uint16_t upper = level_at(x, rows_[0], c);
    if (lower_weight_ == 0) return upper;
    const int step = level_at(x, rows_[1], c) - upper;
    return static_cast<std::uint16_t>(upper + ((step * lower_weight_ + kSubpixels / 2) >> 6));
  }

  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t grey(int u) const {
    if (colour_channels(image_) == 1) return level(u, 0);
    return luma(level(u, 0), level(u, 1), level(u, 2));
  }

  /// Red, green and blue in the low bytes.
  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t colour(int u) const {
    const auto byte = [&](int c) { return unsigned{level(u, c)} >> 8; };
    if (colour_channels(image_) == 1) return byte(0) * 0x010101;
    return byte(0) | byte(1) << 8 | byte(2) << 16;
  }

 private:
  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t level_at(int x, int y, int c) const {
    const T value = element_at<T>(image_, x, y, c);
    if constexpr (sizeof(T) == 1) {
      if (scale_.gain == 257) return static_cast<std::uint16_t>(value * 257);
    }
    return from_float<std::uint16_t>((to_float(value) - scale_.black) * scale_.gain);
  }

  const Batch& image_;
  LevelScale scale_;
  int rows_[2];
  int lower_weight_;
};

/// The furthest that the search for a row offset reads from a pixel.
inline constexpr int kDetailRadius = 3;

SUBTEXEL_SHARED Rect levels_area(const MatchJob& job) {
  const int margin =
      greater(job.is_sgm() ? job.radius + 1 : 1, job.finds_row_offset ? kDetailRadius : 0);
  return {-margin, -margin, job.width + margin, job.height + margin};
}

template <class T>
struct GreyLevels {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return levels_area(job); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.left_levels(u, y) = LevelRow<T>(job, job.left, y).grey(u);
    job.right_levels(u, y) = LevelRow<T>(job, job.right, y).grey(u);
  }
};

/// Weights of 1, 2 and 1 along the row take the sensor's noise out of the census.
SUBTEXEL_SHARED std::uint16_t softened(int before, int own, int after) {
  return static_cast<std::uint16_t>((before + 2 * own + after + 2) >> 2);
}

SUBTEXEL_SHARED Rect soft_levels_area(const MatchJob& job) {
  const int margin = job.radius;
  return job.is_sgm() ? Rect{-margin, -margin, job.width + margin, job.height + margin} : Rect{};
}

template <class T>
struct Colours {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return job.is_sgm() || job.is_best() ? Rect{-1, -1, job.width + 1, job.height + 1} : Rect{};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.colours(u, y) = LevelRow<T>(job, job.left, y).colour(u);
  }
};

SUBTEXEL_SHARED int channel_distance(std::uint32_t a, std::uint32_t b, int channel) {
  return abs(static_cast<int>(a >> 8 * channel & 255) - static_cast<int>(b >> 8 * channel & 255));
}

SUBTEXEL_SHARED int colour_distance(std::uint32_t a, std::uint32_t b) {
  return channel_distance(a, b, 0) + channel_distance(a, b, 1) + channel_distance(a, b, 2);
}

}  // namespace subtexel::detail::matching
