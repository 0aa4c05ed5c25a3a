// The matcher's second stage, which computes what is compared: census features for semi-global
// matching, and horizontal gradients ("slopes") for block matching.
#pragma once

#include "engines/stereo/levels.hpp"

namespace subtexel::detail::matching {

/// A feature has a census transform in its low 24 bits, and slope + 128 in its top byte. The cost
/// of matching two features is the Hamming distance of their censuses, plus min(|difference of
/// slopes|, kMostSlopeCost).
inline constexpr std::uint32_t kCensusBits = 0xFFFFFF;

/// The cost of a cell in which either feature is kBlind. It is 0 if the left pixel has no texture
/// at all. Such a pixel then has no reason to prefer a match inside the image, so a blank pair gets
/// no unique match.
SUBTEXEL_SHARED std::uint32_t blind_cost_of(const MatchJob& job, std::uint32_t left) {
  constexpr std::uint32_t kBlank = 128U << 24;
  return left == kBlank ? 0 : job.blind_cost;
}

/// Sobel x of the unmirrored image, in 8-bit levels, clamped to +-cap.
SUBTEXEL_SHARED int slope_at(const Plane<std::uint16_t>& levels, int u, int y, int cap) {
  const auto step = [&](int row) { return levels(u - 1, row) - levels(u + 1, row); };
  return lesser(greater((step(y - 1) + 2 * step(y) + step(y + 1) + 128) >> 8, -cap), cap);
}

/// A census bit is set only if its tap is more than `census_margin` below the centre, so noise on a
/// flat patch sets few bits.
SUBTEXEL_SHARED std::uint32_t feature_at(const MatchJob& job, const Plane<std::uint16_t>& levels,
                                         const Plane<std::uint16_t>& soft_levels, int u, int y) {
  const std::uint16_t* centre = &soft_levels(u, y);
  const int threshold = *centre - job.census_margin;
  std::uint32_t census = 0;
  SUBTEXEL_UNROLL_TAPS
  for (const int offset : job.census_offsets)
    census = 2 * census + (centre[offset] < threshold ? 1 : 0);
  return census | static_cast<std::uint32_t>(slope_at(levels, u, y, 127) + 128) << 24;
}

struct LeftFeatures {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const std::uint32_t feature = feature_at(job, job.left_levels, job.left_soft_levels, u, y);
    job.left_features(u, y) = job.left_sight(u, y) == Sight::seen ? feature : kBlind;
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
    const std::uint32_t feature =
        feature_at(job, job.right_levels, job.right_soft_levels, u + job.first_disparity, y);
    job.right_features(u, y) = job.right_sight(u, y) == Sight::seen ? feature : kBlind;
  }
};

struct OutsideFeatures {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.right_area(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    if (unsigned(u + job.first_disparity) >= unsigned(job.width)) job.right_features(u, y) = kBlind;
  }
};

/// The slopes of the softened images, which polish.hpp fits the fraction of a disparity to.
struct SoftSlopes {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return job.subpixel ? job.image() : Rect{};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const int left = slope_at(job.left_soft_levels, u, y, INT16_MAX);
    const int right = slope_at(job.right_soft_levels, u, y, INT16_MAX);
    job.left_soft_slopes(u, y) = static_cast<std::int16_t>(left);
    job.right_soft_slopes(u, y) = static_cast<std::int16_t>(right);
  }
};

/// The penalty P2 between each pixel and its neighbours. Depth tends to jump at the image's edges,
/// so it is max(P1, P2 * 6 / (6 + step)), where `step` is the greatest difference of any 8-bit
/// channel.
struct Penalties {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) {
    return {0, 0, job.width + 1, job.height + 1};
  }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    const std::uint32_t own = job.colours(u, y);
    const auto towards = [&](std::uint32_t other) {
      const int step =
          greater(greater(channel_distance(own, other, 0), channel_distance(own, other, 1)),
                  channel_distance(own, other, 2));
      const float eased = static_cast<float>(6 * job.p2) / static_cast<float>(6 + step);
      return static_cast<std::uint8_t>(greater(job.p1, static_cast<int>(eased)));
    };
    job.p2_across(u, y) = towards(job.colours(u - 1, y));
    job.p2_down(u, y) = towards(job.colours(u, y - 1));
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
