// The weighted median of quality "best": the least disparity at or below which lies half of the
// weight of a pixel's taps. Those of a like colour weigh most, which moves edges onto the image's.
#pragma once

#include "engines/stereo/levels.hpp"

namespace subtexel::detail::matching {

/// 7x7 taps, two pixels apart. Those outside the image have no weight.
inline constexpr int kGuidedTaps = 49;
SUBTEXEL_SHARED int tap_across(int tap) { return 2 * (tap % 7 - 3); }
SUBTEXEL_SHARED int tap_down(int tap) { return 2 * (tap / 7 - 3); }

SUBTEXEL_SHARED int tap_weight(std::uint32_t centre, std::uint32_t colour, Disparity disparity) {
  constexpr int kSameColour = 60;
  const int weight = greater(kSameColour - colour_distance(centre, colour), 0);
  return disparity == kUnknown ? 0 : weight;
}

}  // namespace subtexel::detail::matching
