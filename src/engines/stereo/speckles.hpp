// What the speckle filter hands to the regions engine, which drops the small regions.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

/// One pixel's bits of a PixelWord: bit 0 for a member, bit 2 for a cut to the left, and bit 3 for
/// a cut above. Known pixels are members, and are cut from a neighbour whose disparity differs by
/// more than `range`. At the image's edge, `left` and `above` may have any value.
SUBTEXEL_SHARED std::uint8_t speckle_flags(int own, int left, int above, int range) {
  return static_cast<std::uint8_t>((own != kUnknown ? 1 : 0) | (abs(own - left) > range ? 4 : 0) |
                                   (abs(own - above) > range ? 8 : 0));
}

}  // namespace subtexel::detail::matching
