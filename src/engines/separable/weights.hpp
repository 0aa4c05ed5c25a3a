// Tables of weights for one axis. Every filter, ratio and `match` is reduced to such a table, so
// that the kernels need not know about those options.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engines/separable/recipe.hpp"
#include "engines/separable/taps.hpp"

namespace subtexel::detail {

/// A window of source pixels, and its weights, for each output pixel of one axis. Neither the start
/// nor the end of the windows ever decreases from one output to the next.
template <class Weight>
struct Weights {
  std::vector<Interval> windows;
  int max_taps = 0;
  std::vector<Weight> values;  ///< max_taps for each output, padded with zeros
  int precision = 0;           ///< integer weights are scaled by 2^precision

  [[nodiscard]] int size() const { return static_cast<int>(windows.size()); }
  [[nodiscard]] Interval window(int output) const {
    return windows[static_cast<std::size_t>(output)];
  }
  [[nodiscard]] const Weight* taps(int output) const {
    return values.data() + std::ptrdiff_t{output} * max_taps;
  }
  /// The weight of any source pixel; zero outside the window.
  [[nodiscard]] Weight weight(int output, int source) const {
    const int tap = source - window(output).first;
    return tap >= 0 && tap < window(output).count ? taps(output)[tap] : Weight{};
  }
  /// The source pixels under outputs begin..end - 1.
  [[nodiscard]] Interval footprint(int begin, int end) const {
    return {window(begin).first, window(end - 1).end() - window(begin).first};
  }
  [[nodiscard]] std::size_t bytes() const {
    return windows.size() * sizeof(Interval) + values.size() * sizeof(Weight);
  }
};

using FixedWeights = Weights<std::int32_t>;
using FloatWeights = Weights<float>;

/// `axis` is recipe.x or recipe.y, here and below. Each weight is below 2^23 in magnitude.
FixedWeights fixed_weights(const Recipe& recipe, const Axis& axis);

/// The number of fractional bits that fixed_weights() uses for this axis.
int precision_for(const Recipe& recipe, const Axis& axis);

/// Whether fixed_weights() rounds so that each output's weights sum to exactly one. Weights that
/// reproduce another library's are instead rounded one by one.
bool keeps_sum(const Recipe& recipe);

/// Each output's weights sum to exactly one, in the order in which kernels add them.
FloatWeights float_weights(const Recipe& recipe, const Axis& axis);

std::vector<int> nearest_indices(const Recipe& recipe, const Axis& axis);

std::vector<TapPair> opencv_tap_pairs(const Recipe& recipe, const Axis& axis);

bool fits_16_bits(const FixedWeights& weights);

}  // namespace subtexel::detail
