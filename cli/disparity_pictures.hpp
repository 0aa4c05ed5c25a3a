// Disparities as files hold them. Each takes a float32 Image on the host.
#pragma once

#include "subtexel/image.hpp"

namespace subtexel::cli {

/// float32, with infinity where unknown.
Image as_middlebury(const Image& disparity);

/// uint16 in 1/256 of a pixel, with 0 only where unknown.
Image as_kitti(const Image& disparity);

/// RGB from blue (far) to red (near), over all but the outer percents. Unknown is black.
Image preview_of(const Image& disparity);

}  // namespace subtexel::cli
