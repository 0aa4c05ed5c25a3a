// Drops the pixels that the speckle filter cleared, and refines the fractions of semi-global
// matching's other disparities. A fit through the totals is biased towards whole pixels by the
// paths' penalties. A fit to the two images' slopes is not.
#pragma once

#include "engines/stereo/choice.hpp"

namespace subtexel::detail::matching {

struct Polish {
  static constexpr int kRadius = 3;

  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    int disparity = job.checked(u, y);
    if (job.speckle_size > 0 && !job.regions.is_member({u, y, 0})) disparity = kUnknown;
    if (disparity != kUnknown && job.is_sgm() && job.subpixel)
      disparity = fitted(job, u, y, disparity);
    job.polished(u, y) = static_cast<Disparity>(disparity);
  }

  /// One Lucas-Kanade step along the row, over 7 pixels, from the nearest whole disparity. With e
  /// as the difference of the two images' slopes and g as their gradient, the move is (sum(e g) + w
  /// prior) / (sum(g g) + w), limited to half a pixel. The prior is the fraction from the totals.
  /// Its weight w grows with the squared error that no move can explain.
  static SUBTEXEL_SHARED int fitted(const MatchJob& job, int u, int y, int disparity) {
    const int cell = nearest_cell(disparity);
    const int column = u + cell + job.first_disparity;
    if (lesser(u, column) <= kRadius || greater(u, column) + kRadius + 1 >= job.width)
      return disparity;
    const std::int16_t* left = &job.left_soft_slopes(u, y);
    const std::int16_t* right = &job.right_soft_slopes(column, y);
    int ee = 0;
    int eg = 0;
    int gg = 0;
    SUBTEXEL_UNROLL
    for (int i = -kRadius; i <= kRadius; ++i) {
      const int e = left[i] - right[i];
      const int g = left[i + 1] - left[i - 1] + right[i + 1] - right[i - 1];  // times 4
      ee += e * e;
      eg += e * g;
      gg += g * g;
    }
    if (ee == 0 && gg > 0) return cell * kSubpixels;  // a perfect match is exact
    const auto real = [](int value) { return static_cast<float>(value); };
    const float unexplained = fmaxf(real(ee) - real(eg) * real(eg) / real(gg + 1), 0);
    const float w = 4096 + 256 * unexplained;
    const auto move = static_cast<int>(rintf(
        (4 * kSubpixels * real(eg) + w * real(disparity - cell * kSubpixels)) / (real(gg) + w)));
    const int moved = cell * kSubpixels + lesser(greater(move, -kSubpixels / 2), kSubpixels / 2);
    return lesser(greater(moved, 0), (job.cells - 1) * kSubpixels);
  }
};

}  // namespace subtexel::detail::matching
