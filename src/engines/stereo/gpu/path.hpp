// One path of Hirschmüller's semi-global matching, held in a warp's registers as cells.hpp
// describes. Forward is the direction of rising u, which in the unmirrored image is from right to
// left.
#pragma once

#include "engines/stereo/gpu/cells.hpp"

namespace subtexel::detail::matching {

/// The volumes in their order in memory, each with a byte for each cell. The first holds the
/// matching costs, and the others each hold one path's L.
enum class Volume { costs, backward, downward, upward };

SUBTEXEL_SHARED std::int64_t volume_bytes(const MatchJob& job) {
  return std::int64_t{job.width} * job.height * job.volumes.cell_pitch;
}

SUBTEXEL_SHARED int volume_count(const MatchJob& job) { return job.has_upward_path() ? 4 : 3; }

SUBTEXEL_DEVICE std::uint8_t* costs_at(const MatchJob& job, int u, int y) {
  return job.volume_memory + (std::int64_t{y} * job.width + u) * job.volumes.cell_pitch;
}

SUBTEXEL_SHARED int stretches_in_row(const MatchJob& job) {
  return divide_up(job.width, job.volumes.stretch);
}

/// Where the forward path's state at the end of a stretch of row y is saved. These states follow
/// the volumes, and a row's last stretch has none.
SUBTEXEL_SHARED std::int64_t handover_offset(const MatchJob& job, int stretch, int y) {
  return volume_count(job) * volume_bytes(job) +
         (std::int64_t{y} * (stretches_in_row(job) - 1) + stretch) * job.volumes.cell_pitch;
}

/// The pixels of a row or a column, in the order in which a path visits them. A pixel is identified
/// by y * width + u.
struct Line {
  [[nodiscard]] SUBTEXEL_DEVICE unsigned pixel(int index) const {
    return unsigned(first) + unsigned(index) * unsigned(step);
  }

  int first;
  int step;
  int length;
  const std::uint8_t* p2;
  std::int64_t p2_step;
};

template <int K>
class Path {
 public:
  SUBTEXEL_DEVICE explicit Path(const MatchJob& job) : p1_(unsigned(job.p1) * kBothHalves) {
    const Cells<K> padding = padding_of<K>(job, 1);
    SUBTEXEL_UNROLL
    for (int i = 0; i < K / 2; ++i) {
      selectors_.at[i] = (i % 2 == 0 ? 0x4240 : 0x4341) + (padding.at[i] & 1) * 0x10 +
                         (padding.at[i] >> 16) * 0x1000;
    }
  }

  /// Advances the path by one pixel. With m as the least old L, the new L(d) is costs(d) +
  /// min(L(d), L(d - 1) + p1, L(d + 1) + p1, m + p2) - m. `p2` must hold the penalty in both of its
  /// halves.
  SUBTEXEL_DEVICE void step(const CellBytes<K>& costs, std::uint32_t p2) {
    using namespace gpu;
    constexpr int kLast = K / 2 - 1;
    const std::uint32_t before = from_lane(cells_.at[kLast], lane_index() - 1);
    const std::uint32_t after = from_next_lane(cells_.at[0]);
    const std::uint32_t least = unsigned(warp_min(least_in_lane(cells_))) * kBothHalves;
    const std::uint32_t jump = least + p2;
    Cells<K> added;
    SUBTEXEL_UNROLL
    for (int i = 0; i <= kLast; ++i) {
      const std::uint32_t twin = cells_.at[i ^ 1];
      // The first and the last cell have only one neighbour, which is used twice.
      const bool is_first = i == 0 && lane_index() == 0;
      const bool is_last = i == kLast && lane_index() == kWarpSize - 1;
      const std::uint32_t other =
          i % 2 == 0
              ? permute_bytes(i == 0 ? before : cells_.at[i - 1], twin, is_first ? 0x5454 : 0x5432)
              : permute_bytes(twin, i == kLast ? after : cells_.at[i + 1],
                              is_last ? 0x3232 : 0x5432);
      added.at[i] =
          min_halves(min_of_sum_halves(min_halves(twin, other), p1_, cells_.at[i]), jump) - least;
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i <= kLast; ++i)
      cells_.at[i] = added.at[i] + permute_bytes(costs.at[i / 2], kFar, selectors_.at[i]);
  }

  [[nodiscard]] SUBTEXEL_DEVICE CellBytes<K> bytes() const {
    CellBytes<K> bytes;
    SUBTEXEL_UNROLL
    for (int w = 0; w < K / 4; ++w)
      bytes.at[w] = gpu::permute_bytes(cells_.at[2 * w], cells_.at[2 * w + 1], 0x6240);
    return bytes;
  }

  /// Restores the state that another warp saved from bytes().
  SUBTEXEL_DEVICE void resume(const CellBytes<K>& bytes) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < K / 2; ++i)
      cells_.at[i] = gpu::permute_bytes(bytes.at[i / 2], kFar, selectors_.at[i]);
  }

  [[nodiscard]] SUBTEXEL_DEVICE const Cells<K>& cells() const { return cells_; }

 private:
  static constexpr std::uint32_t kFar = 1024;  // above any path cost

  std::uint32_t p1_;
  // Selectors for permute_bytes(), which widen the costs and add kFar to the padding cells.
  Cells<K> selectors_;
  Cells<K> cells_ = {};
};

/// Reads the first `Count` volumes along a line, a group of pixels ahead of their use: a line has
/// one warp, so nothing else hides the latency.
template <int K, int Count>
class ReadAhead {
 public:
  static constexpr int kGroup = lesser(8, 64 / K);
  struct Group {
    /// The penalty P2 of one pixel of the group, in both halves. All lanes call this, since it
    /// shuffles.
    [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t p2(int pixel) const {
      return gpu::from_lane(own_p2 * kBothHalves, pixel);
    }

    CellBytes<K> volumes[kGroup][Count];
    std::uint32_t own_p2;  ///< lane n has that of pixel n
  };

  SUBTEXEL_DEVICE ReadAhead(const MatchJob& job, const Line& line)
      : line_(line), pitch_(unsigned(job.volumes.cell_pitch)), count_(volume_count(job)) {
    // A lane that has no cells reads the first lane's.
    const int first = gpu::lane_index() * K;
    SUBTEXEL_UNROLL
    for (int v = 0; v < Count; ++v)
      cells_[v] = gpu::in_registers(job.volume_memory + v * volume_bytes(job) +
                                    (first < job.cells ? first : 0));
    line_.p2 += gpu::lane_index() * line.p2_step;
    read();
  }

  /// Returns the next group, and starts loading the one after it. Entries past the line's end are
  /// meaningless.
  SUBTEXEL_DEVICE Group next() {
    const Group group = ahead_;
    read();
    return group;
  }

 private:
  // The branch also keeps the compiler from moving the loads down to their use.
  SUBTEXEL_DEVICE void read() {
    if (line_.length <= 0) return;
    if (gpu::lane_index() < lesser(kGroup, line_.length))
      ahead_.own_p2 = gpu::load<std::uint8_t>(line_.p2);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kGroup; ++i) {
      const std::uint64_t offset = std::uint64_t{line_.pixel(lesser(i, line_.length - 1))} * pitch_;
      SUBTEXEL_UNROLL
      for (int v = 0; v < Count; ++v) {
        if (v < 3 || v < count_) ahead_.volumes[i][v] = gpu::load<CellBytes<K>>(cells_[v] + offset);
      }
    }
    line_.first = static_cast<int>(line_.pixel(kGroup));
    line_.length -= kGroup;
    line_.p2 += kGroup * line_.p2_step;
  }

  Line line_;  // the part that is still to be read
  const std::uint8_t* cells_[Count];
  unsigned pitch_;
  int count_;
  Group ahead_ = {};
};

}  // namespace subtexel::detail::matching
