// From a pixel's total costs to its disparity: winner takes all, a uniqueness test, a subpixel fit,
// a 3x3 median and the left-right check. Among equal totals, the lowest cell wins.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

struct NoRightKeys {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.right_area(); }
  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.right_keys(u, y) = kNoKey;
  }
};

/// The uniqueness test's limit: a total of up to least * 100 / (100 - uniqueness) rivals the
/// winner.
SUBTEXEL_SHARED int rival_limit(const MatchJob& job, int least) {
  return lesser(job.rival_percent.divide(100 * least).quotient, kNoTotal - 1);
}

/// Writes the disparity of the winning `cell`, and whether it is unique, which means that it has no
/// rivals but its two neighbours. `total(i)` reads cell i. `rivals` is the number of cells whose
/// total is at most rival_limit(), the winner included.
template <class Total>
SUBTEXEL_SHARED void write_choice(const MatchJob& job, int u, int y, int cell, int rivals,
                                  const Total& total) {
  const int least = total(cell);
  const int below = cell > 0 ? total(cell - 1) : kNoTotal;
  const int above = cell + 1 < job.cells ? total(cell + 1) : kNoTotal;
  int disparity = cell * kSubpixels;
  // A total of 0 is a perfect match, and gets no subpixel correction.
  if (job.subpixel && least > 0 && greater(below, above) < kNoTotal)
    disparity += subpixel_step(below, least, above);
  job.chosen(u, y) = static_cast<Disparity>(disparity);
  const int limit = rival_limit(job, least);
  job.is_unique(u, y) = job.rival_percent.value() == 100 ||
                        rivals == 1 + (below <= limit ? 1 : 0) + (above <= limit ? 1 : 0);
}

/// The median of the 3x3 values `read(i, j)`, for i and j from -1 to 1. It equals the median of
/// three values: the greatest of the columns' minima, the median of their medians, and the least of
/// their maxima.
template <class Read>
SUBTEXEL_SHARED Disparity median_of(const Read& read) {
  const auto middle = [](Disparity a, Disparity b, Disparity c) {
    return greater(lesser(a, b), lesser(greater(a, b), c));
  };
  Disparity low = 0;
  Disparity high = kUnknown;
  const auto sort_column = [&](int i) {
    const Disparity a = read(i, -1);
    const Disparity b = read(i, 0);
    const Disparity c = read(i, 1);
    low = greater(low, lesser(lesser(a, b), c));
    high = lesser(high, greater(greater(a, b), c));
    return middle(a, b, c);
  };
  const Disparity middles[] = {sort_column(-1), sort_column(0), sort_column(1)};
  return middle(low, middle(middles[0], middles[1], middles[2]), high);
}

SUBTEXEL_SHARED Disparity median_at(const MatchJob& job, int u, int y) {
  return median_of([&](int i, int j) {
    return job.chosen(clamped_index(u + i, job.width), clamped_index(y + j, job.height));
  });
}

SUBTEXEL_SHARED int nearest_cell(int disparity) {
  return (disparity + kSubpixels / 2) / kSubpixels;
}

/// The disparity that matching from the right image found for the right pixel that `cell` of (u, y)
/// meets. That pixel must be inside the image.
SUBTEXEL_SHARED int right_view_at(const MatchJob& job, int u, int y, int cell) {
  return job.right_view(job.width - 1 - u - job.first_disparity - cell, y);
}

/// Keeps a disparity if it is unique, its pixel shows the scene in both images, and it passes the
/// left-right check. The check uses the right image's own disparities where the job has them, and
/// otherwise the winner in `right_keys`. A match outside the right image is kept only if the check
/// is off.
struct Check {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const Disparity disparity = job.smoothed(u, y);
    const bool holds = (job.is_unique(u, y) != 0) & (job.left_sight(u, y) == Sight::seen) &
                       is_confirmed(job, u, y, disparity);
    job.checked(u, y) = holds ? disparity : kUnknown;
  }

  static SUBTEXEL_SHARED bool is_confirmed(const MatchJob& job, int u, int y, int disparity) {
    const int cell = nearest_cell(disparity);
    const Sight sight = job.right_sight(u + cell, y);
    const auto seen = static_cast<int>(job.right_keys(u + cell, y) & 0xFFFF);
    if (job.has_right_view() && sight == Sight::seen) {
      return abs(right_view_at(job, u, y, cell) - disparity) <=
             greater(job.max_lr_difference * kSubpixels, kSubpixels / 2);
    }
    return ((sight == Sight::seen) & (abs(seen - cell) <= job.max_lr_difference)) |
           ((sight == Sight::beyond) & !job.checks_views);
  }
};

}  // namespace subtexel::detail::matching
