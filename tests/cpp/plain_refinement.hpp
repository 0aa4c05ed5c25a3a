// The stages of match() after its choice, as docs/numerics.md defines them.
#pragma once

#include "cpp/plain_matcher.hpp"

namespace subtexel::plain {

inline constexpr int kUnknown = 0xFFFF;

inline int nearest_cell(int disparity) { return (disparity + 32) / 64; }

/// `right_view` is empty unless the right image had a matching of its own.
inline Grid checked_from(const Grid& smoothed, const Volume& totals, const View& left,
                         const View& right, const std::optional<Grid>& right_view,
                         const stereo::MatchOptions& options) {
  const Grid unique = unique_in(totals, options.uniqueness);
  const auto is_confirmed = [&](int x, int y) {
    const int own = nearest_cell(smoothed(x, y));
    const int met = x - own - options.min_disparity;
    if (!smoothed.holds(met, y)) return !options.max_lr_difference;
    if (right.sight(met, y) != kSeen) return false;
    if (!options.max_lr_difference) return true;
    if (right_view)
      return std::abs((*right_view)(met, y) - smoothed(x, y)) <=
             std::max(64 * *options.max_lr_difference, 32);
    std::pair best{INT32_MAX, 0};
    for (int i = 0; i < options.num_disparities; ++i) {
      if (smoothed.holds(x - own + i, y))
        best = std::min(best, {totals[unsigned(i)](x - own + i, y), i});
    }
    return std::abs(best.second - own) <= *options.max_lr_difference;
  };
  return smoothed.like([&](int x, int y) {
    return unique(x, y) != 0 && left.sight(x, y) == kSeen && is_confirmed(x, y) ? smoothed(x, y)
                                                                                : kUnknown;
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

inline Grid polished_from(const Grid& known, const View& left, const View& right,
                          const stereo::MatchOptions& options) {
  const auto slopes_in = [&](const View& view) {
    return known.like([&](int x, int y) {
      return slope_at([&](int i, int j) { return soft_level(view.levels, i, j); }, x, y);
    });
  };
  const Grid slopes[] = {slopes_in(left), slopes_in(right)};
  return known.like([&](int x, int y) {
    const int cell = nearest_cell(known(x, y));
    const int met = x - cell - options.min_disparity;
    if (known(x, y) == kUnknown || std::min(x, met) < 4 || std::max(x, met) + 4 >= known.width)
      return known(x, y);
    int sums[3] = {};
    for (int i = -3; i <= 3; ++i) {
      const int e = slopes[0](x + i, y) - slopes[1](met + i, y);
      const int g = slopes[0](x + i - 1, y) - slopes[0](x + i + 1, y) + slopes[1](met + i - 1, y) -
                    slopes[1](met + i + 1, y);
      sums[0] += e * e;
      sums[1] += e * g;
      sums[2] += g * g;
    }
    if (sums[0] == 0 && sums[2] > 0) return 64 * cell;
    const auto eg = static_cast<float>(sums[1]);
    const float weight = 4096 + 256 * std::max(static_cast<float>(sums[0]) -
                                                   eg * eg / static_cast<float>(sums[2] + 1),
                                               0.0F);
    const float move = (256 * eg + weight * static_cast<float>(known(x, y) - 64 * cell)) /
                       (static_cast<float>(sums[2]) + weight);
    return std::clamp(64 * cell + std::clamp(static_cast<int>(std::rint(move)), -32, 32), 0,
                      64 * (options.num_disparities - 1));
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

inline int colour_distance(const View& view, int x, int y, int i, int j) {
  int distance = 0;
  for (const Grid& channel : view.colours) distance += std::abs(channel(i, j) - channel(x, y));
  return distance;
}

inline Grid with_mismatches_filled(Grid filled, const Grid& known, const View& left,
                                   const Grid& right_view, int min_disparity) {
  for (int n = 0; n < known.width * known.height; ++n) {
    const int y = n / known.width;
    const int x = n % known.width + nearest_cell(right_view(n % known.width, y)) + min_disparity;
    if (!known.holds(x, y) || known(x, y) != kUnknown) continue;
    std::pair best{INT32_MAX, filled(x, y)};
    for (int direction = 0; direction < 9; ++direction) {
      for (int step = 1; step <= 16; ++step) {
        const int i = x + step * (direction % 3 - 1);
        const int j = y + step * (direction / 3 - 1);
        if (!known.holds(i, j) || known(i, j) == kUnknown) continue;
        best = std::min(best, {colour_distance(left, x, y, i, j), known(i, j)});
        break;
      }
    }
    filled.at(x, y) = best.second;
  }
  return filled;
}

inline Grid guided_median_of(const Grid& known, const View& left) {
  return known.like([&](int x, int y) {
    if (known(x, y) == kUnknown) return kUnknown;
    std::vector<int> votes;
    for (int j = y - 6; j <= y + 6; j += 2) {
      for (int i = x - 6; i <= x + 6; i += 2) {
        if (!known.holds(i, j) || known(i, j) == kUnknown) continue;
        votes.insert(votes.end(), unsigned(std::max(60 - colour_distance(left, x, y, i, j), 0)),
                     known(i, j));
      }
    }
    const auto middle = votes.begin() + (std::ssize(votes) - 1) / 2;
    std::ranges::nth_element(votes, middle);
    return *middle;
  });
}

inline Grid confidence_of(const Grid& result, const Grid& known) {
  return known.like([&](int x, int y) {
    int votes = 0;
    for (int j = y - 6; j <= y + 6; j += 2) {
      for (int i = x - 6; i <= x + 6; i += 2) {
        if (known(i, j) != kUnknown)
          votes += std::max(192 - std::abs(known(i, j) - result(x, y)), 0);
      }
    }
    return known(x, y) == kUnknown ? 0 : 1 + 254 * votes / (49 * 192);
  });
}

}  // namespace subtexel::plain
