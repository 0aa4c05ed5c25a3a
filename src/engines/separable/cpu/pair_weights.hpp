// Fixed-point weights for multiply_pairs(), which takes two taps at once as 16-bit halves.
#pragma once

#include <vector>

#include "engines/separable/weights.hpp"

namespace subtexel::detail {

/// A weight too wide for 16 bits is cut into two limbs: high * 256 + low.
struct PairWeights {
  /// With `even_starts`, each window is extended to start at an even source pixel, so that all
  /// outputs pair the source's pixels in the same way.
  PairWeights(const FixedWeights& weights, bool even_starts);

  /// An output's weights, as [pair][limb] with the high limb first. A word holds the pair's first
  /// tap in its low half, and the second in its high half.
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
  int pairs = 0;  ///< of the longest window; shorter ones are padded with zero weights
  int limbs;
  int precision;
};

struct FixedTables {
  Recipe recipe;
  PairWeights x;
  PairWeights y;
};

}  // namespace subtexel::detail
