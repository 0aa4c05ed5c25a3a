// From a pixel's total costs to its disparity. The first of the least totals wins.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

struct NoRightKeys {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.right_area(); }
  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.right_keys(u, y) = kNoKey;
  }
};

/// The greatest total that rivals the least one.
SUBTEXEL_SHARED int rival_limit(const MatchJob& job, int least) {
  return lesser(job.rival_percent.divide(100 * least).quotient, kNoTotal - 1);
}

/// `total(i)` reads a cell. `rivals` counts all cells up to rival_limit(), the winner too.
template <class Total>
SUBTEXEL_SHARED void write_choice(const MatchJob& job, int u, int y, int cell, int rivals,
                                  const Total& total) {
  const int least = total(cell);
  const int below = cell > 0 ? total(cell - 1) : kNoTotal;
  const int above = cell + 1 < job.cells ? total(cell + 1) : kNoTotal;
  int disparity = cell * kSubpixels;
  // A perfect match is exact.
  if (job.subpixel && least > 0 && greater(below, above) < kNoTotal)
    disparity += subpixel_step(below, least, above);
  job.chosen(u, y) = static_cast<Disparity>(disparity);
  const int limit = rival_limit(job, least);
  job.is_unique(u, y) = job.rival_percent.value() == 100 ||
                        rivals == 1 + (below <= limit ? 1 : 0) + (above <= limit ? 1 : 0);
}

/// The median of the 3x3 values `read(i, j)`, for i and j from -1 to 1. It is the middle one of the
/// columns' greatest least, middle middle and least greatest.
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

/// What the right image's own matching found at the pixel that a cell meets. That pixel exists.
SUBTEXEL_SHARED int right_view_at(const MatchJob& job, int u, int y, int cell) {
  return job.right_view(job.width - 1 - u - job.first_disparity - cell, y);
}

/// Keeps what is unique, what both images show, and what the right view agrees with.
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
