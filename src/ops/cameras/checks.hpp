// Checks of a camera's parameters. Each throws Error.
#pragma once

#include <string_view>

#include "subtexel/camera.hpp"

namespace subtexel::detail {

void check_finite(std::string_view name, std::span<const double> values);
void check_rotation(std::string_view name, const Matrix& matrix);
void check_camera(const CameraParameters& camera);

/// Requires that `image` has the camera's size, if that is known. Otherwise this only warns if the
/// principal point is far from the image's centre.
void check_calibrated_size(std::string_view operation, const CameraParameters& camera,
                           const ImageView& image);

}  // namespace subtexel::detail
