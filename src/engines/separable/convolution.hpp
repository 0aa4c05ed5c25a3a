// Where a resize's filter lies, and how its weights are rounded, for the host and the device.
// Matching Pillow's bytes depends on the last bit of each result, so do not reorder the
// floating-point operations.
#pragma once

#include <cmath>

#include "engines/separable/taps.hpp"

namespace subtexel::detail {

/// A precision is a number of fractional bits: a weight w is stored as w * 2^precision, rounded.
inline constexpr int kPillowPrecision = 22;
/// The highest precision at which a weight of 1.0 fits int16. Such weights need fewer limbs, and so
/// fewer multiplications.
inline constexpr int kShortPrecision = 14;
/// At this precision, only a weight of 1.0 overflows int16. It is then its window's only weight,
/// and INT16_MAX in its place gives the same bytes.
inline constexpr int kBlurPrecision = 15;

/// Rounds half away from zero.
SUBTEXEL_SHARED std::int32_t rounded_weight(double weight, double scale) {
  return static_cast<std::int32_t>(weight * scale + copysign(0.5, weight));
}

/// Rounds the running sum of one output's weights, so that the differences add up to exactly one.
struct SumKeeper {
  double scale;  ///< the rounded weights are whole numbers over this
  double sum = 0;
  double previous = 0;

  SUBTEXEL_SHARED double next(double weight, bool is_last) {
    sum += weight;
    const double before = previous;
    previous = is_last ? scale : nearbyint(sum * scale);
    return previous - before;
  }
};

/// Source pixels first..end - 1, cut to an axis of `size` and never empty.
SUBTEXEL_SHARED Interval window_within(int size, double first, double end) {
  const int begin = static_cast<int>(lesser<double>(greater(first, 0.0), size - 1));
  return {begin, static_cast<int>(lesser<double>(greater<double>(end, begin + 1), size)) - begin};
}

/// Where a filter lies for each pixel of the scaled axis, as Pillow places it. Taps outside the
/// image are dropped.
struct Convolution {
  double begin;
  double ratio;
  double reach;  ///< the filter's radius, in source pixels
  double step;   ///< one source pixel, in units of the filter's argument
  int source_size;

  [[nodiscard]] int max_taps() const {
    return static_cast<int>(lesser<double>(2 * std::ceil(reach) + 1, source_size));
  }
  [[nodiscard]] SUBTEXEL_SHARED double centre(int index) const {
    return begin + (index + 0.5) * ratio;
  }
  [[nodiscard]] SUBTEXEL_SHARED Interval window(int index) const {
    return window_within(source_size, centre(index) - reach + 0.5, centre(index) + reach + 0.5);
  }
  [[nodiscard]] SUBTEXEL_SHARED double distance(int index, int pixel) const {
    return (pixel - centre(index) + 0.5) * step;
  }
};

/// Where OpenCV samples for the pixels of a scaled axis.
struct OpencvAxis {
  int source_size;
  int scaled_size;
  bool is_area;
  bool is_across;

  /// A point that lies `fraction` of the way from source pixel `pixel` to the next.
  struct Position {
    int pixel;
    float fraction;
  };

  [[nodiscard]] SUBTEXEL_SHARED Position position(int index) const {
    const double zoom = static_cast<double>(scaled_size) / source_size;
    const double ratio = 1 / zoom;
    if (is_area) {
      const int pixel = static_cast<int>(index * ratio);
      const auto past_edge = static_cast<float>(index + 1 - (pixel + 1) * zoom);
      return {pixel, past_edge <= 0 ? 0 : past_edge - floorf(past_edge)};
    }
    const auto place = static_cast<float>((index + 0.5) * ratio - 0.5);
    return {static_cast<int>(floorf(place)), place - floorf(place)};
  }

  [[nodiscard]] SUBTEXEL_SHARED TapPair pair(int index) const {
    const Position at = position(index);
    const int first = lesser(greater(at.pixel, 0), source_size - 1);
    const int second = lesser(greater(at.pixel + 1, 0), source_size - 1);
    // Past an edge, both taps are the same pixel. OpenCV then gives the first all of the weight
    // horizontally, but keeps both weights vertically, where each product is truncated.
    const float fraction = is_across && first == second ? 0 : at.fraction;
    const auto weight = static_cast<int>(rintf(fraction * 2048));
    // A pixel without weight need not be read.
    return {{first, weight == 0 ? first : second},
            {static_cast<int>(rintf((1 - fraction) * 2048)), weight}};
  }
};

}  // namespace subtexel::detail
