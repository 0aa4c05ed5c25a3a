// Canny's edges before the hysteresis: the pixels where the gradient peaks along its direction.
// For bytes this is OpenCV's integer arithmetic, with its rules for ties.
#pragma once

#include "engines/stencil/gradient.hpp"
#include "engines/stencil/job.hpp"

namespace subtexel::detail {

/// A pixel's gradient. The upper 30 bits are its strength, which sorts as the magnitude does, and
/// the lower 2 are its SlopeDirection. Pixels outside the image have a slope of 0.
using Slope = std::uint32_t;

enum SlopeDirection : Slope { kAcross, kDown, kDownRight, kDownLeft };

SUBTEXEL_SHARED int strength_of(Slope slope) { return static_cast<int>(slope >> 2); }

/// The strength for types other than bytes: the magnitude's float32 bits without the last. NaN has
/// a strength of 0, and so is never an edge.
SUBTEXEL_SHARED int strength_of_magnitude(float magnitude) {
  return magnitude == magnitude ? static_cast<int>(bits_of(magnitude) >> 1) : 0;
}

/// The slope for Sobel's sums over a window of `Size` by `Size`. The direction is rounded to a
/// multiple of 45 degrees, by comparing y / x with tan(22.5) and tan(67.5) = tan(22.5) + 2.
template <class T, int Size, class Sum>
SUBTEXEL_SHARED Slope slope_of(Sum sum_x, Sum sum_y, bool l2) {
  constexpr int kTangent = 13573;  // tan(22.5 degrees) * 2^15
  const auto pack = [&](int strength, bool is_across, bool is_down, bool signs_differ) {
    const bool is_diagonal = !is_across & !is_down;
    return unsigned(strength) << 2 | unsigned(is_diagonal) << 1 |
           unsigned(is_down | (is_diagonal & signs_differ));
  };
  if constexpr (sizeof(T) == 1) {
    // So that their squares fit, sums of 7x7 are divided by 16, with ties to even.
    const auto scaled = [](int sum) { return Size == 7 ? (sum + 7 + (sum >> 4 & 1)) >> 4 : sum; };
    const int dx = scaled(sum_x);
    const int dy = scaled(sum_y);
    const int x = abs(dx);
    const int y = abs(dy);
    return pack(l2 ? x * x + y * y : x + y, y << 15 < x * kTangent,
                y << 15 > x * (kTangent + (2 << 15)), (dx ^ dy) < 0);
  } else {
    const float x = fabsf(static_cast<float>(sum_x));
    const float y = fabsf(static_cast<float>(sum_y));
    return pack(strength_of_magnitude(l2 ? sqrtf(x * x + y * y) : x + y),
                y<x*(kTangent * 0x1p-15F), y> x * (kTangent * 0x1p-15F + 2),
                (sum_x < 0) != (sum_y < 0));
  }
}

/// A pixel takes the slope of its strongest channel. In a tie, the earlier channel wins.
SUBTEXEL_SHARED Slope stronger(Slope earlier, Slope later) {
  return strength_of(later) > strength_of(earlier) ? later : earlier;
}

/// Canny's two thresholds, as strengths. For the hysteresis, a peak above `low` is a member (a weak
/// edge), and one above `high` is a seed (a strong edge).
struct EdgeLimits {
  EdgeLimits(const StencilJob& job, const Edges& edges)
      : low(limit_for(job, edges, edges.low)), high(limit_for(job, edges, edges.high)) {}

  /// Bit 0 for a member and bit 1 for a seed. `before` and `after` are the neighbours along the
  /// slope's direction, in raster order. Of two that tie along a row or a column, the first wins.
  [[nodiscard]] SUBTEXEL_SHARED int flags_of(Slope own, Slope before, Slope after) const {
    const int strength = strength_of(own);
    const int tie = (own & 3) < kDownRight ? 1 : 0;
    const bool peaks = (strength > strength_of(before)) & (strength + tie > strength_of(after));
    return int(peaks & (strength > low)) | int(peaks & (strength > high)) << 1;
  }

  static int limit_for(const StencilJob& job, const Edges& edges, double magnitude) {
    if (job.source.type != Type::uint8) return strength_of_magnitude(from_double<float>(magnitude));
    const double scaled = lesser(Edges::size(job) == 7 ? magnitude / 16 : magnitude, 32767.0);
    return static_cast<int>(edges.l2 ? scaled * scaled : scaled);
  }

  int low;
  int high;
};

}  // namespace subtexel::detail
