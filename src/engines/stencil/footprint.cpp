#include "engines/stencil/footprint.hpp"

#include <algorithm>
#include <bit>

namespace subtexel::detail {

std::vector<Bar> bars_of(std::span<const std::uint8_t> cells, Window size, BarDirection direction) {
  const bool is_down = direction == BarDirection::down;
  const int length = is_down ? size.height : size.width;
  std::vector<Bar> bars;
  for (int line = 0; line < (is_down ? size.width : size.height); ++line) {
    const auto is_set = [&](int place) {
      const int cell = is_down ? place * size.width + line : line * size.width + place;
      return place < length && cells[static_cast<std::size_t>(cell)] != 0;
    };
    const auto add = [&](int place, int level) {
      bars.push_back({static_cast<std::int16_t>(is_down ? line : place),
                      static_cast<std::int16_t>(is_down ? place : line),
                      static_cast<std::int16_t>(level)});
    };
    for (int first = 0, end = 0; first < length; first = ++end) {
      while (is_set(end)) ++end;
      if (end == first) continue;
      const int level = std::countr_zero(std::bit_floor(unsigned(end - first)));
      add(first, level);
      if (end - first > 1 << level) add(end - (1 << level), level);
    }
  }
  std::ranges::sort(bars, {}, &Bar::level);
  return bars;
}

}  // namespace subtexel::detail
