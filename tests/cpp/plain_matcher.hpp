// Each stage of match() as docs/numerics.md defines it, in plain loops and without mirroring.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "harness/pixels.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel::plain {

inline constexpr int kUnknown = 0xFFFF;

struct Grid {
  template <class Value>
  Grid(int columns, int rows, const Value& value) : width(columns), height(rows) {
    for (int i = 0; i < width * height; ++i)
      values.push_back(static_cast<int>(value(i % width, i / width)));
  }

  template <class Value>
  [[nodiscard]] Grid like(const Value& value) const {
    return {width, height, value};
  }
  [[nodiscard]] bool holds(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }
  /// Borders replicate.
  int operator()(int x, int y) const { return values[index(x, y)]; }
  int& at(int x, int y) { return values[index(x, y)]; }
  [[nodiscard]] std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(std::clamp(y, 0, height - 1) * width +
                                    std::clamp(x, 0, width - 1));
  }

  int width;
  int height;
  std::vector<int> values;
};

/// A grid for each disparity.
using Volume = std::vector<Grid>;

/// One channel of a uint8 image.
inline Grid channel_of(const harness::Pixels& image, int c) {
  const Shape shape = image.shape;
  return {
      shape.width, shape.height, [&](int x, int y) {
        return image
            .bytes[unsigned((y * shape.width + x) * shape.channels + (shape.channels < 3 ? 0 : c))];
      }};
}

inline Grid levels_of(const harness::Pixels& image) {
  const Grid rgb[] = {channel_of(image, 0), channel_of(image, 1), channel_of(image, 2)};
  return rgb[0].like([&](int x, int y) {
    return (257L * (19595 * rgb[0](x, y) + 38470 * rgb[1](x, y) + 7471 * rgb[2](x, y)) + 32768) /
           65536;
  });
}

inline Grid slopes_of(const Grid& levels, int cap) {
  return levels.like([&](int x, int y) {
    int sum = 0;
    for (int j = -1; j <= 1; ++j)
      sum += (2 - std::abs(j)) * (levels(x + 1, y + j) - levels(x - 1, y + j));
    return std::clamp(static_cast<int>(std::floor(sum / 256.0 + 0.5)), -cap, cap);
  });
}

inline Grid censuses_of(const Grid& levels, int window) {
  const int outer = std::max(window / 2, 1);
  const int offsets[] = {-outer, -(outer + 1) / 2, 0, (outer + 1) / 2, outer};
  return levels.like([&](int x, int y) {
    int census = 0;
    for (const int j : offsets) {
      for (const int i : offsets) census = 2 * census + (levels(x + i, y + j) < levels(x, y));
    }
    return census;
  });
}

inline Volume census_costs(const Grid& left, const Grid& right,
                           const stereo::MatchOptions& options) {
  const Grid censuses[] = {censuses_of(left, options.window.value_or(5)),
                           censuses_of(right, options.window.value_or(5))};
  const Grid slopes[] = {slopes_of(left, 127), slopes_of(right, 127)};
  Volume costs;
  for (int d = options.min_disparity; std::ssize(costs) < options.num_disparities; ++d) {
    costs.push_back(left.like([&](int x, int y) {
      if (!right.holds(x - d, y)) return 22;
      return 2 * std::popcount(unsigned(censuses[0](x, y) ^ censuses[1](x - d, y))) +
             std::min(std::abs(slopes[0](x, y) - slopes[1](x - d, y)), 16);
    }));
  }
  return costs;
}

inline Volume path_costs(Volume path, const Grid& left, int dx, int dy,
                         const stereo::MatchOptions& options) {
  for (int n = 0; n < left.width * left.height; ++n) {
    const int x = dx < 0 ? left.width - 1 - n % left.width : n % left.width;
    const int y = dy < 0 ? left.height - 1 - n / left.width : n / left.width;
    if (!left.holds(x - dx, y - dy)) continue;
    const int step = std::abs(left(x, y) / 256 - left(x - dx, y - dy) / 256);
    const int p2 = std::max(options.p1, 8 * options.p2 / (8 + step));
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

inline Volume sgm_totals(const Grid& left, const Grid& right, const stereo::MatchOptions& options) {
  const Volume costs = census_costs(left, right, options);
  Volume totals = costs;
  for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    if (dy < 0 && options.quality == stereo::Quality::fast) continue;
    const Volume path = path_costs(costs, left, dx, dy, options);
    for (std::size_t i = 0; i < costs.size(); ++i)
      totals[i] =
          left.like([&](int x, int y) { return totals[i](x, y) + path[i](x, y) - costs[i](x, y); });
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

inline Grid checked_from(const Grid& smoothed, const Volume& totals,
                         const stereo::MatchOptions& options) {
  const Grid unique = unique_in(totals, options.uniqueness);
  return smoothed.like([&](int x, int y) {
    const int own = (smoothed(x, y) + 32) / 64;
    std::pair best{INT32_MAX, 0};
    for (int i = 0; i < options.num_disparities; ++i) {
      if (smoothed.holds(x - own + i, y))
        best = std::min(best, {totals[unsigned(i)](x - own + i, y), i});
    }
    const bool agrees =
        std::abs(best.second - own) <= options.max_lr_difference.value_or(INT32_MAX);
    return unique(x, y) != 0 && agrees ? smoothed(x, y) : kUnknown;
  });
}

inline Grid despeckled_from(const Grid& checked, const stereo::MatchOptions& options) {
  return checked.like([&](int x, int y) {
    std::vector<std::pair<int, int>> region{{x, y}};
    for (std::size_t next = 0; next < region.size() && std::ssize(region) <= options.speckle_size;
         ++next) {
      const auto [u, v] = region[next];
      for (const auto& [i, j] : {std::pair{u - 1, v}, {u + 1, v}, {u, v - 1}, {u, v + 1}}) {
        if (checked.holds(i, j) && checked(i, j) != kUnknown &&
            std::abs(checked(i, j) - checked(u, v)) <= 64 * options.speckle_range &&
            std::ranges::count(region, std::pair{i, j}) == 0) {
          region.emplace_back(i, j);
        }
      }
    }
    return std::ssize(region) > options.speckle_size ? checked(x, y) : kUnknown;
  });
}

inline Grid filled_from(const Grid& known, const Grid& smoothed) {
  return known.like([&](int x, int y) {
    int least = kUnknown;
    for (const int step : {-1, 1}) {
      int i = x;
      while (known.holds(i + step, y) && known(i, y) == kUnknown) i += step;
      least = std::min(least, known(i, y));
    }
    return least == kUnknown ? smoothed(x, y) : least;
  });
}

inline Grid guided_median_of(const Grid& known, const harness::Pixels& left) {
  const Grid rgb[] = {channel_of(left, 0), channel_of(left, 1), channel_of(left, 2)};
  return known.like([&](int x, int y) {
    if (known(x, y) == kUnknown) return kUnknown;
    std::vector<int> votes;
    for (int j = y - 6; j <= y + 6; j += 2) {
      for (int i = x - 6; i <= x + 6; i += 2) {
        int weight = known.holds(i, j) && known(i, j) != kUnknown ? 60 : 0;
        for (const Grid& channel : rgb) weight -= std::abs(channel(i, j) - channel(x, y));
        votes.insert(votes.end(), unsigned(std::max(weight, 0)), known(i, j));
      }
    }
    const auto middle = votes.begin() + (std::ssize(votes) - 1) / 2;
    std::ranges::nth_element(votes, middle);
    return *middle;
  });
}

}  // namespace subtexel::plain
