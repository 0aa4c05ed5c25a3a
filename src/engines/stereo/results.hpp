// The last stages, which write the caller's images.
#pragma once

#include "engines/stereo/guided_median.hpp"

namespace subtexel::detail::matching {

/// Writes the disparities as float32, with NaN for unknown ones. If Polish is a job's last stage,
/// the `WithPolish` form runs in the same launch. Otherwise that form has an empty area.
template <bool WithPolish>
struct WriteDisparities {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return job.ends_at_polish() == WithPolish ? job.image() : Rect{};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const Disparity disparity = job.refined(u, y);
    const bool is_known = (disparity != kUnknown) & (job.left_sight(u, y) != Sight::hidden);
    element_at<float>(job.target, job.width - 1 - u, y) =
        is_known
            ? static_cast<float>(job.first_disparity) + static_cast<float>(disparity) / kSubpixels
            : quiet_nan();
  }
};

/// Errors cluster at holes and at jumps in depth, so confidence measures agreement with the
/// neighbours. Each of the guided median's 49 taps that passed the checks gives a vote, which falls
/// linearly to 0 at a difference of 3 pixels. The votes are scaled to 1..255, and a hole gets 0.
///
/// The `Inside` form takes the pixels whose taps are all in the image. It needs no clamps, so a
/// compiler can vectorise it. The other form takes the rest.
template <bool Inside>
struct WriteConfidence {
  static constexpr int kTolerance = 3 * kSubpixels;

  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    const int margin = Inside ? tap_across(6) : 0;
    return {margin, margin, job.width - margin, job.height - margin};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const Rect inner = WriteConfidence<true>::area(job);
    if (!Inside && u >= inner.left && u < inner.right && y >= inner.top && y < inner.bottom) return;
    const int own = job.refined(u, y);
    int votes = 0;
    SUBTEXEL_UNROLL_TAPS
    for (int tap = 0; tap < kGuidedTaps; ++tap) {
      const int column = u + tap_across(tap);
      const int row = y + tap_down(tap);
      const int other =
          Inside ? job.polished(column, row)
                 : job.polished(clamped_index(column, job.width), clamped_index(row, job.height));
      votes += other == kUnknown ? 0 : greater(kTolerance - abs(other - own), 0);
    }
    element_at<std::uint8_t>(job.confidence, job.width - 1 - u, y) = static_cast<std::uint8_t>(
        job.polished(u, y) == kUnknown ? 0 : 1 + 254 * votes / (kGuidedTaps * kTolerance));
  }
};

}  // namespace subtexel::detail::matching
