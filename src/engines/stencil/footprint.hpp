// Erode and dilate under any footprint. The footprint is covered with bars whose lengths are powers
// of two, and which may overlap: two for each of its runs. The extremes of all such bars in the
// image form a sparse table, in which each level follows from the one before. A pixel then needs
// one look-up for each bar, so a disc costs its diameter and not its area.
#pragma once

#include <vector>

#include "engines/stencil/job.hpp"

namespace subtexel::detail {

/// A run of 2^level cells of the footprint, which starts at cell (x, y) of the window.
struct Bar {
  std::int16_t x;
  std::int16_t y;
  std::int16_t level;
};

enum class BarDirection { across, down };

/// Covers the set cells with bars that run in `direction`. The bars are sorted by rising level.
std::vector<Bar> bars_of(std::span<const std::uint8_t> cells, Window size, BarDirection direction);

}  // namespace subtexel::detail
