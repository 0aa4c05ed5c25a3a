// The weighted median of quality "best". It is the least disparity d for which the taps with
// disparities up to d have at least half of the total weight. Taps whose colour is like the
// centre's weigh most, which pulls the edges of the disparity map onto those of the image.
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
