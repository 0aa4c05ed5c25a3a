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
  const int steeper = greater(below, above);
  int disparity = cell * kSubpixels;
  // Where two lines of opposite slopes through the three totals meet. A perfect match is exact.
  if (job.subpixel && least > 0 && steeper < kNoTotal)
    disparity += kSubpixels / 2 * (below - above) / (steeper - least);
  job.chosen(u, y) = static_cast<Disparity>(disparity);
  const int limit = rival_limit(job, least);
  job.is_unique(u, y) = job.rival_percent.value() == 100 ||
                        rivals == 1 + (below <= limit ? 1 : 0) + (above <= limit ? 1 : 0);
}

/// Keeps what is unique, and what the right view agrees with.
struct Check {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const Disparity disparity = job.smoothed(u, y);
    const int cell = (disparity + kSubpixels / 2) / kSubpixels;
    const auto seen = static_cast<int>(job.right_keys(u + cell, y) & 0xFFFF);
    const bool holds = (job.is_unique(u, y) != 0) & (abs(seen - cell) <= job.max_lr_difference);
    job.checked(u, y) = holds ? disparity : kUnknown;
  }
};

struct WriteDisparities {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int x, int y) {
    const Disparity disparity = job.refined(job.width - 1 - x, y);
    element_at<float>(job.target, x, y) =
        disparity == kUnknown
            ? float_with_bits(0x7FC00000)
            : static_cast<float>(job.first_disparity) + static_cast<float>(disparity) / kSubpixels;
  }
};

}  // namespace subtexel::detail::matching
