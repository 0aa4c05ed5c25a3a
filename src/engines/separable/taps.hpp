// What kernels know of the weight tables.
#pragma once

#include <cstdint>

#include "base/batch.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::detail {

/// Float sums run in float32 over this many taps; the sums of such blocks add up in float64.
inline constexpr int kTapsPerBlock = 32;

/// The two taps of one output of a linear resize. index[1] is index[0] or the next source pixel.
/// OpenCV's weights are scaled by 2^11, and ours by 2^16.
struct alignas(16) TapPair {
  int index[2];
  int weight[2];
};

/// Rescales a weight from 2^precision to 2^16, for a TapPair. A weight of 1.0 would overflow 16
/// bits, but it is then the pair's only weight, and 0xFFFF gives the same bytes.
SUBTEXEL_SHARED int pair_weight(int weight, int precision) {
  return lesser(weight << (16 - precision), 0xFFFF);
}

/// OpenCV's horizontal pass, which leaves 15 bits.
SUBTEXEL_SHARED int blend_columns(const TapPair& taps, int first, int second) {
  return (first * taps.weight[0] + second * taps.weight[1]) >> 4;
}

/// OpenCV's vertical pass, from two results of blend_columns() to a byte. It truncates each product
/// before adding them.
SUBTEXEL_SHARED int blend_rows(const TapPair& taps, int first, int second) {
  return (((first * taps.weight[0]) >> 16) + ((second * taps.weight[1]) >> 16) + 2) >> 2;
}

}  // namespace subtexel::detail
