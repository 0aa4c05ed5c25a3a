#pragma once

#include "engines/separable/weights.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {

/// One axis's weights on the device, as [tap][output], so that the loads of threads on neighbouring
/// outputs are coalesced.
template <class Weight>
struct AxisTable {
  const Interval* windows;
  const Weight* weights;
  int size;

  [[nodiscard]] SUBTEXEL_DEVICE Interval window(int output) const {
    return gpu::load_at(windows, output);
  }
  [[nodiscard]] SUBTEXEL_DEVICE Weight weight(int output, int tap) const {
    return gpu::load_at(weights, tap * size + output);
  }
  /// The source pixels under outputs begin..end - 1.
  [[nodiscard]] SUBTEXEL_DEVICE Interval footprint(int begin, int end) const {
    const int first = window(begin).first;
    return {first, window(end - 1).end() - first};
  }
};

template <class Weight>
std::vector<Weight> by_tap(const Weights<Weight>& weights) {
  std::vector<Weight> values;
  values.reserve(weights.values.size());
  for (int tap = 0; tap < weights.max_taps; ++tap) {
    for (int output = 0; output < weights.size(); ++output)
      values.push_back(weights.taps(output)[tap]);
  }
  return values;
}

}  // namespace subtexel::detail
