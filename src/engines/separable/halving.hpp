// The `area` filter at exactly half the size, for packed rows of bytes. Each output is the mean of
// 2x2 pixels. The general float32 sums are exact in this case, so integers give the same result.
#pragma once

#include <cmath>

#include "base/batch.hpp"
#include "engines/separable/recipe.hpp"
#include "gpu/queue.hpp"

namespace subtexel::detail {

inline bool halves_bytes(const Recipe& recipe, const Batch& source, const Batch& target) {
  const auto halves = [](const Axis& axis) {
    return axis.ratio() == 2 && axis.begin == std::floor(axis.begin);
  };
  return recipe.filter == Filter::area && recipe.antialias && !recipe.premultiply &&
         !recipe.linear_light && halves(recipe.x) && halves(recipe.y) &&
         source.type == Type::uint8 && source.packed_rows() && target.packed_rows();
}

/// The part of the source that lies under the results.
inline Batch halved_part(const Recipe& recipe, const Batch& source) {
  const int left = static_cast<int>(recipe.x.begin) + 2 * recipe.x.offset;
  const int top = static_cast<int>(recipe.y.begin) + 2 * recipe.y.offset;
  return cropped(source, {left, top, left + 2 * recipe.x.size, top + 2 * recipe.y.size});
}

/// Byte `result` of an output row is the mean of two bytes from each of two source rows. This is
/// the index of the left one in its row, and the right one is `channels` further on.
SUBTEXEL_SHARED constexpr int first_halved_tap(int result, int channels) {
  return 2 * result - result % channels;
}

/// The mean of four bytes, from their sum. A tie goes to the even neighbour.
SUBTEXEL_SHARED constexpr int rounded_quarter(int sum) { return (sum + 1 + (sum >> 2 & 1)) >> 2; }

/// `source` is a halved_part(), and the target's rows start at multiples of 4 bytes.
void halve_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target);

}  // namespace subtexel::detail
