#pragma once

#include "subtexel/camera.hpp"

namespace subtexel::detail {

/// Changes the P of two rectified cameras as RigOptions::alpha says. With `recentres`, the mean of
/// the images' corners first moves to the middle of the views. Throws Error.
void frame_views(std::array<CameraParameters, 2>& pair, double alpha, bool recentres);

}  // namespace subtexel::detail
