// One axis's weights, as the tensor cores take them.
//
// Outputs come in groups of 16, each of which reads one span of the source. The weights of a group
// are a dense matrix over its span, cut into steps of 32 source pixels. Each weight is cut into
// bytes, which are called limbs: `low + 256 * middle + 65536 * high`, of which only the highest is
// signed.
#pragma once

#include "engines/separable/taps.hpp"

namespace subtexel::detail::tensor {

inline constexpr int kGroup = 16;
inline constexpr int kStepPixels = 32;
inline constexpr int kMaxLimbs = 3;
/// One limb of one step, which is a chunk for each lane of a warp.
inline constexpr int kLimbBytes = kGroup * kStepPixels;

enum class Direction { across, down };

/// Spans start at multiples of 4 pixels. Four packed pixels are a whole number of 32-bit words, and
/// the ring between the passes keeps four rows in each word.
inline constexpr int kSpanAlignment = 4;

/// The span of a group whose windows cover source pixels first..end - 1.
SUBTEXEL_SHARED Interval span_of(int first, int end) {
  first &= -kSpanAlignment;
  return {first, end - first};
}

/// The byte offset, within one limb of a step, of the weight that `pixel` has for `output`. A limb
/// is laid out as the 16x32 A operand of mma, with one matrix row (`line`) for each output. Lane
/// 4g + t holds pixels 4t to 4t + 3 and 4t + 16 to 4t + 19, of lines g and g + 8. Horizontal
/// outputs are permuted among the lines, so that each lane ends up with four neighbouring columns
/// after both products.
SUBTEXEL_SHARED int place_in_limb(Direction direction, int output, int pixel) {
  const int line =
      direction == Direction::across ? output / 4 * 2 + output % 2 + (output & 2) * 4 : output;
  return (line % 8 * 4 + pixel % 16 / 4) * 16 + (pixel / 16 * 2 + line / 8) * 4 + pixel % 4;
}

/// One axis's table. `spans` and `limbs` are byte offsets among the tables of a launch.
struct LimbTable {
  std::int64_t spans;  ///< an Interval for each group
  std::int64_t limbs;  ///< bytes, as [group][step][limb][place]
  int size;            ///< outputs
  int steps;           ///< of the longest span

  [[nodiscard]] SUBTEXEL_SHARED int groups() const { return divide_up(size, kGroup); }

  [[nodiscard]] SUBTEXEL_SHARED std::int64_t bytes_before(int group, int limb_count) const {
    return std::int64_t{group} * (steps * limb_count * kLimbBytes);
  }
};

}  // namespace subtexel::detail::tensor
