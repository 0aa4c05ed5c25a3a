#pragma once

#include "engines/separable/taps.hpp"
#include "gpu/builtins.hpp"

namespace subtexel::detail::general {

/// N sums that add up in float32 within each block of kTapsPerBlock taps, and in float64 across
/// blocks. Without `Long`, a window must fit in one block, and no float64 is used.
template <int N, bool Long>
class FloatSums {
 public:
  float block[N] = {};

  /// `taps` is the number of taps added so far. Call this at least at the end of every block.
  SUBTEXEL_DEVICE void after(int taps) {
    if (Long && taps % kTapsPerBlock == 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < N; ++i) {
        earlier_[i] += block[i];
        block[i] = 0;
      }
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE float total(int i) const {
    return Long ? static_cast<float>(earlier_[i] + block[i]) : block[i];
  }

 private:
  double earlier_[N] = {};
};

}  // namespace subtexel::detail::general
