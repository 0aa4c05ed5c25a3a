#include "engines/separable/cpu/pair_weights.hpp"

#include <algorithm>

namespace subtexel::detail {
namespace {

std::int32_t halves(std::int32_t low, std::int32_t high) { return (low & 0xFFFF) | high << 16; }

}  // namespace

PairWeights::PairWeights(const FixedWeights& weights, bool even_starts)
    : windows(weights.windows), limbs(fits_16_bits(weights) ? 1 : 2), precision(weights.precision) {
  for (Interval& window : windows) {
    if (even_starts && window.first % 2 != 0) window = {window.first - 1, window.count + 1};
    pairs = std::max(pairs, divide_up(window.count, 2));
  }
  words.reserve(windows.size() * static_cast<unsigned>(pairs * limbs));
  for (int output = 0; output < weights.size(); ++output) {
    for (int pair = 0; pair < pairs; ++pair) {
      const std::int32_t first = weights.weight(output, window(output).first + 2 * pair);
      const std::int32_t second = weights.weight(output, window(output).first + 2 * pair + 1);
      if (limbs == 1) {
        words.push_back(halves(first, second));
      } else {
        words.push_back(halves(first >> 8, second >> 8));
        words.push_back(halves(first & 255, second & 255));
      }
    }
  }
}

}  // namespace subtexel::detail
