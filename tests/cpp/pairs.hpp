// What the stereo tests share.
#pragma once

#include <algorithm>
#include <cmath>

#include "cpp/conformance.hpp"

namespace subtexel::harness {

struct Pair {
  Pixels left;
  Pixels right;
};

/// The right image shows each left pixel `shift(x, y)` further left, and noise where it shows none.
template <class Shift>
Pair pair_from(const Pixels& left, std::mt19937& random, const Shift& shift) {
  Pair pair{left, Pixels::noise(left.type, left.shape, random)};
  const int width = left.shape.width;
  const int size = left.shape.channels * size_of(left.type);
  for (int y = 0; y < left.shape.height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int seen = x - shift(x, y);
      if (seen < 0 || seen >= width) continue;
      std::copy_n(left.bytes.begin() + (y * width + x) * size, size,
                  pair.right.bytes.begin() + (y * width + seen) * size);
    }
  }
  return pair;
}

inline Pixels match_on(Backend& backend, const Pair& pair, const stereo::MatchOptions& options,
                       const Placements& placements = {}) {
  const Placed right(backend, pair.right, placements.target);
  return run_on(backend, pair.left, Type::float32, {pair.left.shape.width, pair.left.shape.height},
                placements, [&](Context& context, const ImageView& left, const ImageView& output) {
                  stereo::match(context, left, right, output, options);
                });
}

}  // namespace subtexel::harness
