// A warp holds one pixel's cells, `K` in each lane and two in each register: cells 4n and 4n + 2
// in register 2n, and the odd ones in the next. In memory they are bytes, in order.
#pragma once

#include "engines/stereo/job.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::matching {

template <int K>
using CellBytes = gpu::Vector<std::uint32_t, K / 4>;

template <int K>
struct Cells {
  std::uint32_t at[K / 2];
};

/// A value times this is in both halves.
inline constexpr std::uint32_t kBothHalves = 0x10001;

/// Register `index` of the bytes' cells.
template <int Words>
SUBTEXEL_DEVICE std::uint32_t unpacked(const gpu::Vector<std::uint32_t, Words>& bytes, int index) {
  return gpu::permute_bytes(bytes.at[index / 2], 0, index % 2 == 0 ? 0x4240 : 0x4341);
}

/// Where a cell is among 16-bit halves; its own inverse.
SUBTEXEL_DEVICE int half_of(int cell) { return (cell & ~3) | (cell & 1) << 1 | (cell >> 1 & 1); }

/// `mark` in the halves of this lane's cells that lie past the last.
template <int K>
SUBTEXEL_DEVICE Cells<K> padding_of(const MatchJob& job, std::uint32_t mark) {
  const int own = job.cells - gpu::lane_index() * K;
  Cells<K> padding;
  SUBTEXEL_UNROLL
  for (int i = 0; i < K / 2; ++i)
    padding.at[i] = (half_of(2 * i) < own ? 0 : mark) | (half_of(2 * i + 1) < own ? 0 : mark << 16);
  return padding;
}

template <int K>
SUBTEXEL_DEVICE int least_in_lane(const Cells<K>& cells) {
  std::uint32_t least = cells.at[0];
  SUBTEXEL_UNROLL
  for (int i = 1; i < K / 2; ++i) least = gpu::min_halves(least, cells.at[i]);
  return static_cast<int>(lesser(least & 0xFFFF, least >> 16));
}

inline int cells_per_lane(int cells) {
  return static_cast<int>(std::bit_ceil(unsigned(std::max(divide_up(cells, gpu::kWarpSize), 4))));
}

/// Calls `visitor` with std::integral_constant<int, K>.
template <class Visitor>
void with_cells_per_lane(const MatchJob& job, const Visitor& visitor) {
  switch (cells_per_lane(job.cells)) {
    case 4: return visitor(std::integral_constant<int, 4>{});
    case 8: return visitor(std::integral_constant<int, 8>{});
    case 16: return visitor(std::integral_constant<int, 16>{});
    default: return visitor(std::integral_constant<int, 32>{});
  }
}

}  // namespace subtexel::detail::matching
