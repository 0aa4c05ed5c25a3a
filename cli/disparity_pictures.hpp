// Disparities and depths as files hold them. Each takes a float32 Image on the host.
#pragma once

#include <utility>

#include "subtexel/image.hpp"

namespace subtexel::cli {

/// From 0 to 1.
double known_share(const Image& disparity);

/// float32, times `scale`.
Image as_floats(const Image& values, float scale, float unknown);

/// uint16, times `scale` and with 0 where unknown. Depths past 65535 become unknown, and are
/// counted.
std::pair<Image, std::size_t> as_whole_depths(const Image& depth, float scale);

/// uint16 in 1/256 of a pixel, with 0 only where unknown.
Image as_kitti(const Image& disparity);

/// RGB from blue (far) to red (near), over all but the outer percents. Unknown is black.
Image preview_of(const Image& disparity);

}  // namespace subtexel::cli
