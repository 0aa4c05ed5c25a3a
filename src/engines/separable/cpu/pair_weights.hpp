// Fixed-point weights for multiply_pairs(), which takes two taps at once as 16-bit halves.
#pragma once

#include <vector>

#include "engines/separable/weights.hpp"

namespace subtexel::detail {

/// A weight too wide for 16 bits is cut into two limbs: high * 256 + low.
struct PairWeights {
  /// With `even_starts`, pairs start at even source pixels, and otherwise with each window.
  PairWeights(const FixedWeights& weights, bool even_starts);

  /// For each pair, each limb from the highest.
  [[nodiscard]] const std::int32_t* words_of(int output) const {
    return words.data() + std::ptrdiff_t{output} * pairs * limbs;
  }
  [[nodiscard]] Interval window(int output) const {
    return windows[static_cast<std::size_t>(output)];
  }
  [[nodiscard]] std::size_t bytes() const {
    return windows.size() * sizeof(Interval) + words.size() * sizeof(std::int32_t);
  }

  std::vector<Interval> windows;
  std::vector<std::int32_t> words;
  int pairs = 0;  ///< for every output, padded with zero weights
  int limbs;
  int precision;
};

struct FixedTables {
  Recipe recipe;
  PairWeights x;
  PairWeights y;
};

}  // namespace subtexel::detail
