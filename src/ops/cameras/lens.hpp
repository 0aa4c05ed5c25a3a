#pragma once

#include "base/algebra.hpp"
#include "base/lens.hpp"

namespace subtexel::detail {

Lens lens_of(const CameraParameters& camera);

/// From the pixels of the undistorted view to rays in the camera's frame.
Matrix rays_of_view(const CameraParameters& camera);

}  // namespace subtexel::detail
