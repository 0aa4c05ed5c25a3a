// Resizes and blurs of images with holes. The pass down the columns gives each element a ValidSum,
// and the pass along the rows adds those and divides once. Channels are independent.
#pragma once

#include "engines/separable/job.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::detail {

struct HoleAxis {
  /// Calls visit(weight, source index) for an output's taps. The constant border is all holes.
  template <class Visit>
  SUBTEXEL_SHARED void for_each_tap(int output, const Visit& visit) const {
    const bool slides = windows == nullptr;
    const Interval window = slides ? Interval{output - taps / 2, taps} : windows[output];
    const double* own = weights + (slides ? 0 : std::int64_t{output} * taps);
    for (int tap = 0; tap < window.count; ++tap) {
      const int index = bordered(window.first + tap, source_size, border);
      if (index >= 0) visit(own[tap], index);
    }
  }

  const Interval* windows;  ///< null if one set of weights slides over the image
  const double* weights;
  int taps;
  int source_size;
  Border border;
};

/// Both passes of one job. The functions below expect the axes' tables in host memory.
struct HolePasses {
  Batch source;
  Batch target;
  HoleAxis across;
  HoleAxis down;
  Hole hole;
};

void filter_holes_on_cpu(ContextState& state, const HolePasses& passes);
void filter_holes_on_gpu(ContextState& state, const HolePasses& passes);

}  // namespace subtexel::detail
