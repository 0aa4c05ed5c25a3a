#pragma once

#include "engines/separable/weights.hpp"
#include "gpu/memory.hpp"
#include "runtime/table.hpp"

namespace subtexel::detail {

/// Weights on the device, tap by tap, so that threads on neighbouring outputs read neighbours.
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

/// An AxisTable on its way into a plan's table.
template <class Weight>
class StagedAxis {
 public:
  StagedAxis(Table& table, const Weights<Weight>& weights) : size_(weights.size()) {
    windows_ = table.add(weights.windows);
    weights_ = table.add(by_tap(weights));
  }

  /// After the table's upload.
  [[nodiscard]] AxisTable<Weight> in(const Table& table) const {
    return {table[windows_], table[weights_], size_};
  }

 private:
  Slot<Interval> windows_;
  Slot<Weight> weights_;
  int size_;
};

}  // namespace subtexel::detail
