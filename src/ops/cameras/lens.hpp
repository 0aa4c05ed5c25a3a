#pragma once

#include "base/algebra.hpp"
#include "base/lens.hpp"

namespace subtexel::detail {

Lens lens_of(const CameraParameters& camera);

/// The matrix that maps a pixel (x, y, 1) of the undistorted view to its ray in the camera's frame.
Matrix rays_of_view(const CameraParameters& camera);

}  // namespace subtexel::detail
