// Tells mismatches from occlusions, as in Hirschmüller's interpolation. If some right pixel's own
// disparity leads to a hole, then the hole is visible in both images, and is a failed match.
// Filling the row gave it the background's disparity. This replaces that with the disparity of a
// nearby pixel of similar colour.
#pragma once

#include "engines/stereo/choice.hpp"
#include "engines/stereo/levels.hpp"

namespace subtexel::detail::matching {

struct FillMismatches {
  static constexpr int kReach = 16;

  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  /// Takes the first known pixel within kReach in each of eight directions, and picks the one whose
  /// colour is most like the hole's.
  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    if (job.polished(u, y) != kUnknown || !is_met_from_the_right(job, u, y)) return;
    std::uint32_t best = kNoKey;  // a colour distance << 16 | its disparity
    for (int direction = 0; direction < 9; ++direction) {
      if (direction != 4)
        best = lesser(best, first_known(job, u, y, direction % 3 - 1, direction / 3 - 1));
    }
    if (best != kNoKey) job.filled(u, y) = static_cast<Disparity>(best);
  }

  static SUBTEXEL_SHARED bool is_met_from_the_right(const MatchJob& job, int u, int y) {
    const int column = u + job.first_disparity;
    int meetings = 0;
    for (int cell = greater(-column, 0), end = lesser(job.cells, job.width - column); cell < end;
         ++cell)
      meetings += nearest_cell(right_view_at(job, u, y, cell)) == cell ? 1 : 0;
    return meetings > 0;
  }

  static SUBTEXEL_SHARED std::uint32_t first_known(const MatchJob& job, int u, int y, int across,
                                                   int down) {
    for (int step = 1; step <= kReach; ++step) {
      const int column = u + step * across;
      const int row = y + step * down;
      if (unsigned(column) >= unsigned(job.width) || unsigned(row) >= unsigned(job.height)) break;
      const Disparity disparity = job.polished(column, row);
      if (disparity == kUnknown) continue;
      return unsigned(colour_distance(job.colours(u, y), job.colours(column, row))) << 16 |
             disparity;
    }
    return kNoKey;
  }
};

}  // namespace subtexel::detail::matching
