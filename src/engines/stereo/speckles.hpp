// The two ends of the speckle filter. Between them, the regions engine drops the small regions.
#pragma once

#include "engines/stereo/job.hpp"

namespace subtexel::detail::matching {

/// The fields of a PixelWord for one pixel, as bits 0 to 3. Known pixels are members, and are cut
/// from a neighbour whose disparity is too different. `left` and `above` are any, at an edge.
SUBTEXEL_SHARED std::uint8_t speckle_flags(int own, int left, int above, int range) {
  return static_cast<std::uint8_t>((own != kUnknown ? 1 : 0) | (abs(own - left) > range ? 4 : 0) |
                                   (abs(own - above) > range ? 8 : 0));
}

struct DropSpeckles {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.despeckled(u, y) = job.regions.is_member({u, y, 0}) ? job.checked(u, y) : kUnknown;
  }
};

}  // namespace subtexel::detail::matching
