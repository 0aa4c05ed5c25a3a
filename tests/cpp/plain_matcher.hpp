// The stages of match() up to its choice, as docs/numerics.md defines them, in plain loops.
#pragma once

#include <bit>

#include "cpp/plain_view.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel::plain {

/// A grid for each disparity.
using Volume = std::vector<Grid>;

template <class Levels>
int slope_at(const Levels& levels, int x, int y) {
  int sum = 0;
  for (int j = -1; j <= 1; ++j)
    sum += (2 - std::abs(j)) * (levels(x + 1, y + j) - levels(x - 1, y + j));
  return rounded(sum / 256.0);
}

inline Grid slopes_of(const Grid& levels, int cap) {
  return levels.like([&](int x, int y) { return std::clamp(slope_at(levels, x, y), -cap, cap); });
}

inline int soft_level(const Grid& levels, int x, int y) {
  return rounded((levels(x - 1, y) + 2 * levels(x, y) + levels(x + 1, y)) / 4.0);
}

inline Grid censuses_of(const Grid& levels, int window, int margin) {
  const int radius = std::max(window / 2, 1);
  std::vector<std::pair<int, int>> taps;
  for (const int reach : {(radius + 3) / 4, (radius + 1) / 2, radius}) {
    for (int n = 0; n < 9; ++n) taps.emplace_back(reach * (n % 3 - 1), reach * (n / 3 - 1));
  }
  if (radius == 2) {
    taps.clear();
    for (int n = 0; n < 25; ++n) taps.emplace_back(n % 5 - 2, n / 5 - 2);
  }
  return levels.like([&](int x, int y) {
    int census = 0;
    for (const auto& [i, j] : taps)
      census = 2 * census + (soft_level(levels, x + i, y + j) < soft_level(levels, x, y) - margin);
    return census;
  });
}

inline Volume census_costs(const View& left, const View& right,
                           const stereo::MatchOptions& options) {
  const bool is_best = options.quality == stereo::Quality::best;
  const int blind_cost = is_best ? 16 : 13;
  const Grid censuses[] = {
      censuses_of(left.levels, options.window.value_or(9), is_best ? 128 : 192),
      censuses_of(right.levels, options.window.value_or(9), is_best ? 128 : 192)};
  const Grid slopes[] = {slopes_of(left.levels, 127), slopes_of(right.levels, 127)};
  Volume costs;
  for (int d = options.min_disparity; std::ssize(costs) < options.num_disparities; ++d) {
    costs.push_back(left.levels.like([&](int x, int y) {
      if (left.sight(x, y) != kSeen) return blind_cost;
      if (!right.sight.holds(x - d, y) || right.sight(x - d, y) != kSeen)
        return censuses[0](x, y) == 0 && slopes[0](x, y) == 0 ? 0 : blind_cost;
      return std::popcount(unsigned(censuses[0](x, y) ^ censuses[1](x - d, y))) +
             std::min(std::abs(slopes[0](x, y) - slopes[1](x - d, y)), 12);
    }));
  }
  return costs;
}

inline Volume path_costs(Volume path, const View& view, int dx, int dy,
                         const stereo::MatchOptions& options) {
  const Grid& left = view.levels;
  for (int n = 0; n < left.width * left.height; ++n) {
    const int x = dx < 0 ? left.width - 1 - n % left.width : n % left.width;
    const int y = dy < 0 ? left.height - 1 - n / left.width : n / left.width;
    if (!left.holds(x - dx, y - dy)) continue;
    int step = 0;
    for (const Grid& channel : view.colours)
      step = std::max(step, std::abs(channel(x, y) - channel(x - dx, y - dy)));
    const int p2 = std::max(options.p1, 6 * options.p2 / (6 + step));
    int least = INT32_MAX;
    for (const Grid& slice : path) least = std::min(least, slice(x - dx, y - dy));
    for (std::size_t i = 0; i < path.size(); ++i) {
      int best = std::min(path[i](x - dx, y - dy), least + p2);
      if (i > 0) best = std::min(best, path[i - 1](x - dx, y - dy) + options.p1);
      if (i + 1 < path.size()) best = std::min(best, path[i + 1](x - dx, y - dy) + options.p1);
      path[i].at(x, y) += best - least;
    }
  }
  return path;
}

inline Volume sgm_totals(const View& left, const View& right, const stereo::MatchOptions& options) {
  const Volume costs = census_costs(left, right, options);
  Volume totals = path_costs(costs, left, 1, 0, options);
  for (const auto& [dx, dy] : {std::pair{-1, 0}, {0, 1}, {0, -1}}) {
    if (dy < 0 && options.quality == stereo::Quality::fast) continue;
    const Volume path = path_costs(costs, left, dx, dy, options);
    for (std::size_t i = 0; i < costs.size(); ++i)
      totals[i] = left.levels.like([&](int x, int y) { return totals[i](x, y) + path[i](x, y); });
  }
  return totals;
}

inline Volume bm_totals(const Grid& left, const Grid& right, const stereo::MatchOptions& options) {
  const int side = options.window.value_or(9);
  const int cap = std::min(31, 16383 / (side * side));
  const Grid slopes[] = {slopes_of(left, cap), slopes_of(right, cap)};
  Volume totals;
  for (int d = options.min_disparity; std::ssize(totals) < options.num_disparities; ++d) {
    const Grid rows = left.like([&](int x, int y) {
      int sum = 0;
      for (int i = x - side / 2; i <= x + side / 2; ++i)
        sum += std::abs(slopes[0](i, y) - slopes[1](i - d, y));
      return sum;
    });
    totals.push_back(left.like([&](int x, int y) {
      int sum = 0;
      for (int j = y - side / 2; j <= y + side / 2; ++j) sum += rows(x, j);
      return sum;
    }));
  }
  return totals;
}

inline std::size_t winner_at(const Volume& totals, int x, int y) {
  return static_cast<std::size_t>(
      std::ranges::min_element(totals, {}, [&](const Grid& slice) { return slice(x, y); }) -
      totals.begin());
}

inline Grid chosen_from(const Volume& totals, bool subpixel) {
  return totals[0].like([&](int x, int y) {
    const std::size_t i = winner_at(totals, x, y);
    const int least = totals[i](x, y);
    if (!subpixel || i == 0 || i + 1 == totals.size() || least == 0)
      return 64 * static_cast<int>(i);
    const int below = totals[i - 1](x, y);
    const int above = totals[i + 1](x, y);
    return 64 * static_cast<int>(i) + 32 * (below - above) / (std::max(below, above) - least);
  });
}

inline Grid unique_in(const Volume& totals, int uniqueness) {
  return totals[0].like([&](int x, int y) {
    const std::size_t winner = winner_at(totals, x, y);
    for (std::size_t i = 0; uniqueness > 0 && i < totals.size(); ++i) {
      const bool is_apart = i + 1 < winner || i > winner + 1;
      if (is_apart && totals[i](x, y) * (100 - uniqueness) <= totals[winner](x, y) * 100)
        return false;
    }
    return true;
  });
}

inline Grid median_of(const Grid& chosen) {
  return chosen.like([&](int x, int y) {
    int taps[9];
    for (int tap = 0; tap < 9; ++tap) taps[tap] = chosen(x + tap % 3 - 1, y + tap / 3 - 1);
    std::ranges::sort(taps);
    return taps[4];
  });
}

}  // namespace subtexel::plain
