#pragma once

#include "base/pixel_index.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// run_for_each_pixel() of pixel_stages-inl.hpp, for stages that no compiler can vectorise. They
/// are compiled once, and not for each target.
template <class Stage>
void run_plainly(ContextState& state, const Batch& area, std::int64_t work, const Stage& stage) {
  const auto run_band = [&](const Band& band, Arena& /*arena*/) {
    const Stage own = stage;  // a copy, which no store can change
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      for (int x = 0, width = area.width; x < width; ++x) own({x, y, static_cast<int>(band.item)});
    }
  };
  state.for_each_band(area.count(), area.height, 1, work * area.width * area.height, run_band);
}

}  // namespace subtexel::detail
