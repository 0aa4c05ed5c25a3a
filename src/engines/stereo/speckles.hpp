// What the speckle filter hands to the regions engine, which drops the small regions.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

/// The fields of a PixelWord for one pixel, as bits 0 to 3. Known pixels are members, and are cut
/// from a neighbour whose disparity is too different. `left` and `above` are any, at an edge.
SUBTEXEL_SHARED std::uint8_t speckle_flags(int own, int left, int above, int range) {
  return static_cast<std::uint8_t>((own != kUnknown ? 1 : 0) | (abs(own - left) > range ? 4 : 0) |
                                   (abs(own - above) > range ? 8 : 0));
}

}  // namespace subtexel::detail::matching
