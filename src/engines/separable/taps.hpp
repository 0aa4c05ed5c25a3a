// What kernels know of the weight tables.
#pragma once

#include <cstdint>

#include "base/batch.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::detail {

/// Float sums run in float32 over this many taps; the sums of such blocks add up in float64.
inline constexpr int kTapsPerBlock = 32;

/// One output pixel of a linear resize: a source pixel, and the same or the next. OpenCV's weights
/// are over 2^11.
struct alignas(16) TapPair {
  int index[2];
  int weight[2];
};

/// Our own pairs are over 2^16. A weight of one stands alone, where the next lower gives the same
/// bytes.
SUBTEXEL_SHARED int pair_weight(int weight, int precision) {
  return lesser(weight << (16 - precision), 0xFFFF);
}

/// OpenCV's horizontal pass, which leaves 15 bits.
SUBTEXEL_SHARED int blend_columns(const TapPair& taps, int first, int second) {
  return (first * taps.weight[0] + second * taps.weight[1]) >> 4;
}

/// Its vertical pass, which truncates each product.
SUBTEXEL_SHARED int blend_rows(const TapPair& taps, int first, int second) {
  return (((first * taps.weight[0]) >> 16) + ((second * taps.weight[1]) >> 16) + 2) >> 2;
}

}  // namespace subtexel::detail
