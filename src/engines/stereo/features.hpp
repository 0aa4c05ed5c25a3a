// The second stage: what the two methods compare.
#pragma once

#include "base/bits.hpp"
#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

/// A feature has a census in its low 24 bits, and a slope + 128 in its top byte. The cost of two is
/// twice the bits in which the censuses differ, plus the slopes' distance up to kMostSlopeCost.
inline constexpr std::uint32_t kCensusBits = 0xFFFFFF;

/// A bit for each of 5x5 taps that is below the centre. `read(i, j)` takes -2..2.
template <class Read>
SUBTEXEL_SHARED std::uint32_t census_of(const Read& read) {
  const auto centre = read(0, 0);
  std::uint32_t census = 0;
#ifdef __CUDACC__
  SUBTEXEL_UNROLL
#else
#pragma GCC unroll 25
#endif
  for (int tap = 0; tap < 25; ++tap) {
    if (tap != 12) census = 2 * census + (read(tap % 5 - 2, tap / 5 - 2) < centre ? 1 : 0);
  }
  return census;
}

/// Sobel x of the unmirrored image, in 8-bit levels, clamped to +-cap.
SUBTEXEL_SHARED int slope_at(const Plane<std::uint16_t>& levels, int u, int y, int cap) {
  const auto step = [&](int row) { return levels(u - 1, row) - levels(u + 1, row); };
  return lesser(greater((step(y - 1) + 2 * step(y) + step(y + 1) + 128) >> 8, -cap), cap);
}

SUBTEXEL_SHARED std::uint32_t feature_at(const Plane<std::uint16_t>& levels, int u, int y,
                                         int radius) {
  const auto spread = [&](int tap) {
    return tap % 2 == 0 ? tap / 2 * radius : tap * ((radius + 1) / 2);
  };
  const std::uint16_t* centre = &levels(u, y);
  const auto pitch = static_cast<int>(levels.pitch);
  return census_of([&](int i, int j) { return centre[spread(j) * pitch + spread(i)]; }) |
         static_cast<std::uint32_t>(slope_at(levels, u, y, 127) + 128) << 24;
}

struct LeftFeatures {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.left_features(u, y) = feature_at(job.left_levels, u, y, job.radius);
  }
};

/// The part of `area` whose columns are inside the right image.
SUBTEXEL_SHARED Rect inside_right_image(const MatchJob& job, Rect area) {
  return {greater(area.left, -job.first_disparity), area.top,
          lesser(area.right, job.width - job.first_disparity), area.bottom};
}

struct RightFeatures {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return inside_right_image(job, job.right_area());
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.right_features(u, y) = feature_at(job.right_levels, u + job.first_disparity, y, job.radius);
  }
};

struct OutsideFeatures {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.right_area(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    if (unsigned(u + job.first_disparity) >= unsigned(job.width))
      job.right_features(u, y) = kOutside;
  }
};

/// Depth tends to jump where the image has an edge, so P2 halves at a step of 8 levels.
struct Penalties {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return {0, 0, job.width + 1, job.height + 1};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const auto towards = [&](int level) {
      const int step = abs((level >> 8) - (job.left_levels(u, y) >> 8));
      const float eased = static_cast<float>(8 * job.p2) / static_cast<float>(8 + step);
      return static_cast<std::uint8_t>(greater(job.p1, static_cast<int>(eased)));
    };
    job.p2_across(u, y) = towards(job.left_levels(u - 1, y));
    job.p2_down(u, y) = towards(job.left_levels(u, y - 1));
  }
};

/// For block matching: slope + cap, with replicated columns. The cap keeps totals below kNoTotal.
struct Slopes {
  static constexpr int kMostCap = 31;

  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return {-job.radius - 1, 0, job.right_area().right + job.radius, job.height};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const int side = 2 * job.radius + 1;
    const int cap = lesser(kMostCap, (kNoTotal - 1) / (2 * side * side));
    const auto slope = [&](const Plane<std::uint16_t>& levels, int column) {
      return static_cast<std::uint8_t>(slope_at(levels, clamped_index(column, job.width), y, cap) +
                                       cap);
    };
    job.left_slopes(u, y) = slope(job.left_levels, u);
    job.right_slopes(u, y) = slope(job.right_levels, u + job.first_disparity);
  }
};

}  // namespace subtexel::detail::matching
