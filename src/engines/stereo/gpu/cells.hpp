// The layout of one pixel's cells in a warp. Each lane has `K` consecutive cells, as 16-bit halves
// of its registers. Of every four cells, one register holds cells 0 and 2, and the next holds cells
// 1 and 3. So each half of one is a neighbour of the same half of the other. In memory, cells are
// bytes in their natural order.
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

/// Multiplying a 16-bit value by this copies it to both halves of a word.
inline constexpr std::uint32_t kBothHalves = 0x10001;

/// Widens cells from bytes, and returns register `index` of their Cells.
template <int Words>
SUBTEXEL_DEVICE std::uint32_t unpacked(const gpu::Vector<std::uint32_t, Words>& bytes, int index) {
  return gpu::permute_bytes(bytes.at[index / 2], 0, index % 2 == 0 ? 0x4240 : 0x4341);
}

/// A cell's index among the 16-bit halves of Cells. This swaps the two low bits, so it is its own
/// inverse.
SUBTEXEL_DEVICE int half_of(int cell) { return (cell & ~3) | (cell & 1) << 1 | (cell >> 1 & 1); }

/// Has `mark` in each of this lane's cells that is padding (job.cells or beyond), and 0 elsewhere.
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
