// Converts disparities and depths to the forms that files hold. Each function takes a float32 Image
// on the host, in which NaN means unknown.
#pragma once

#include <utility>

#include "subtexel/image.hpp"

namespace subtexel::cli {

/// The fraction of the pixels that are known, from 0 to 1.
double known_share(const Image& disparity);

/// Returns the values times `scale` as float32, with `unknown` in place of NaN.
Image as_floats(const Image& values, float scale, float unknown);

/// Returns the depths times `scale` as uint16, with 0 for unknown. Depths past 65535 become
/// unknown, and the second result is their number.
std::pair<Image, std::size_t> as_whole_depths(const Image& depth, float scale);

/// Returns KITTI's encoding: uint16 in 1/256 of a pixel. Known values are at least 1, since 0 means
/// unknown.
Image as_kitti(const Image& disparity);

/// Returns an RGB picture that runs from blue (far) at the 1st percentile of the disparities to red
/// (near) at the 99th. Unknown pixels are black.
Image preview_of(const Image& disparity);

}  // namespace subtexel::cli
