// Otsu's threshold: the last level of the darker of two classes, chosen so that the variance
// between the classes is greatest. An image of one level gives 0.
#pragma once

#include <cfloat>

#include "base/colour.hpp"

namespace subtexel::detail {

/// A class of pixels. Both fields are integers that a double holds exactly.
struct PixelClass {
  SUBTEXEL_SHARED void add(int level, std::uint32_t pixels) {
    count += pixels;
    sum += static_cast<double>(level) * pixels;
  }

  double count = 0;
  double sum = 0;  ///< of their levels
};

/// The between-class variance times all.count^2, or 0 if either class is empty.
SUBTEXEL_SHARED double separation(const PixelClass& dark, const PixelClass& all) {
  if (dark.count == 0 || dark.count == all.count) return 0;
  const double gap = dark.sum * all.count - all.sum * dark.count;
  return gap * gap / (dark.count * (all.count - dark.count));
}

/// OpenCV skips a threshold that leaves either class with less than this share of the pixels.
inline constexpr double kLeastShareOfClass = FLT_EPSILON;

/// The threshold of bytes. It is found with running shares and means, each rounded as in OpenCV,
/// because those roundings decide between levels that separate equally well.
SUBTEXEL_SHARED int otsu_by_running_means(const std::uint32_t* counts, const PixelClass& all) {
  const double share_of_pixel = 1 / all.count;
  const double mean = all.sum * share_of_pixel;
  double dark_share = 0;
  double dark_mean = 0;
  double best = 0;
  int threshold = 0;
  for (int level = 0; level < kLevels; ++level) {
    const double share = counts[level] * share_of_pixel;
    dark_mean *= dark_share;
    dark_share += share;
    const double light_share = 1 - dark_share;
    if (lesser(dark_share, light_share) < kLeastShareOfClass ||
        greater(dark_share, light_share) > 1 - kLeastShareOfClass) {
      continue;
    }
    dark_mean = (dark_mean + level * share) / dark_share;
    const double gap = dark_mean - (mean - dark_share * dark_mean) / light_share;
    const double variance = dark_share * light_share * gap * gap;
    if (variance > best) threshold = level;
    best = greater(best, variance);
  }
  return threshold;
}

}  // namespace subtexel::detail
