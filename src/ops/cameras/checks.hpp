// Each throws Error.
#pragma once

#include <string_view>

#include "subtexel/camera.hpp"

namespace subtexel::detail {

void check_finite(std::string_view name, std::span<const double> values);
void check_rotation(std::string_view name, const Matrix& matrix);
void check_camera(const CameraParameters& camera);

/// `image` has the camera's size, as far as that is known. Where it is not, this warns if the
/// principal point suggests another one.
void check_calibrated_size(std::string_view operation, const CameraParameters& camera,
                           const ImageView& image);

}  // namespace subtexel::detail
