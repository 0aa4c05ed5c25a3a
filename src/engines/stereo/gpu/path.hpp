// One path of semi-global matching, in a warp's registers.
#pragma once

#include "engines/stereo/gpu/cells.hpp"

namespace subtexel::detail::matching {

/// The volumes, in the order in which they lie. All but the first hold what a path adds to the
/// costs.
enum class Volume { costs, backward, downward, upward };

SUBTEXEL_SHARED std::int64_t volume_bytes(const MatchJob& job) {
  return std::int64_t{job.width} * job.height * job.volumes.cell_pitch;
}

SUBTEXEL_SHARED int volume_count(const MatchJob& job) { return job.has_upward_path() ? 4 : 3; }

SUBTEXEL_DEVICE std::uint8_t* costs_at(const MatchJob& job, int u, int y) {
  return job.volume_memory + (std::int64_t{y} * job.width + u) * job.volumes.cell_pitch;
}

/// Pixels in a row or a column, in the path's order.
struct Line {
  std::uint8_t* costs;
  std::int64_t costs_step;
  const std::uint8_t* p2;
  std::int64_t p2_step;
  int length;
};

template <int K>
class Path {
 public:
  SUBTEXEL_DEVICE explicit Path(const MatchJob& job)
      : p1_(unsigned(job.p1) * kBothHalves), padding_(padding_of<K>(job, kFar)) {}

  /// L = costs + added, where added = min(L, its neighbours + p1, least + p2) - least.
  SUBTEXEL_DEVICE Cells<K> step(const CellBytes<K>& costs, std::uint32_t p2) {
    using namespace gpu;
    constexpr int kLast = K / 2 - 1;
    const std::uint32_t before = from_lane(cells_.at[kLast], lane_index() - 1);
    const std::uint32_t after = from_next_lane(cells_.at[0]);
    // An end cell is its own neighbour, which never wins.
    const std::uint32_t low = lane_index() == 0 ? cells_.at[0] << 16 : before;
    const std::uint32_t high = lane_index() == kWarpSize - 1 ? cells_.at[kLast] >> 16 : after;
    const std::uint32_t least = unsigned(warp_min(least_in_lane(cells_))) * kBothHalves;
    const std::uint32_t jump = least + p2 * kBothHalves;
    Cells<K> added;
    SUBTEXEL_UNROLL
    for (int i = 0; i <= kLast; ++i) {
      const std::uint32_t twin = cells_.at[i ^ 1];
      const std::uint32_t other =
          i % 2 == 0 ? funnel_shift(i == 0 ? low : cells_.at[i - 1], twin, 16)
                     : funnel_shift(twin, i == kLast ? high : cells_.at[i + 1], 16);
      added.at[i] =
          min_halves(min_of_sum_halves(min_halves(twin, other), p1_, cells_.at[i]), jump) - least;
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i <= kLast; ++i)
      cells_.at[i] = added.at[i] + (unpacked(costs, i) | padding_.at[i]);
    return added;
  }

  [[nodiscard]] SUBTEXEL_DEVICE const Cells<K>& cells() const { return cells_; }

 private:
  static constexpr std::uint32_t kFar = 1024;  // above any path cost

  std::uint32_t p1_;
  Cells<K> padding_;
  Cells<K> cells_ = {};
};

/// Reads the first `Count` volumes along a line, a group of pixels ahead of their use: a line has
/// one warp, so nothing else hides the latency.
template <int K, int Count>
class ReadAhead {
 public:
  static constexpr int kGroup = lesser(8, 64 / K);
  struct Pixel {
    CellBytes<K> volumes[Count];
    std::uint32_t p2;
  };
  struct Group {
    Pixel at[kGroup];
  };

  SUBTEXEL_DEVICE ReadAhead(const MatchJob& job, const Line& line)
      : line_(line), volume_bytes_(volume_bytes(job)), count_(volume_count(job)) {
    // A lane that has no cells reads the first lane's.
    const int first = gpu::lane_index() * K;
    line_.costs += first < job.cells ? first : 0;
    read();
  }

  /// Pixels past the line's end hold nothing of use.
  SUBTEXEL_DEVICE Group next() {
    const Group group = ahead_;
    read();
    return group;
  }

 private:
  // The branches also keep the compiler from moving the loads down to their use.
  SUBTEXEL_DEVICE void read() {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kGroup; ++i, line_.costs += line_.costs_step, line_.p2 += line_.p2_step) {
      if (i >= line_.length) continue;
      ahead_.at[i].p2 = gpu::load<std::uint8_t>(line_.p2);
      SUBTEXEL_UNROLL
      for (int v = 0; v < Count; ++v) {
        if (v < 3 || v < count_)
          ahead_.at[i].volumes[v] = gpu::load<CellBytes<K>>(line_.costs + v * volume_bytes_);
      }
    }
    line_.length -= kGroup;
  }

  Line line_;  // what is left of it
  std::int64_t volume_bytes_;
  int count_;
  Group ahead_ = {};
};

}  // namespace subtexel::detail::matching
