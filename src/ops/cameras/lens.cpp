#include "ops/cameras/lens.hpp"

#include <algorithm>
#include <numbers>

#include "call/matrix.hpp"

namespace subtexel::detail {
namespace {

// The homography of OpenCV's tilted sensor: a rotation about x and then about y, and a projection
// along the new optical axis.
Matrix tilt_of(double about_x, double about_y) {
  const double cx = std::cos(about_x);
  const double sx = std::sin(about_x);
  const double cy = std::cos(about_y);
  const double sy = std::sin(about_y);
  const Matrix turn =
      times(Matrix{cy, 0, -sy, 0, 1, 0, sy, 0, cy}, Matrix{1, 0, 0, 0, cx, sx, 0, -sx, cx});
  return times(Matrix{turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1}, turn);
}

Matrix inverse_of(const Matrix& matrix) {
  Matrix inverse{};
  std::ranges::copy(to_source(matrix, false).m, inverse.begin());
  return inverse;
}

double ideal_radius(const Lens& lens, double angle) {
  return lens.is_fisheye ? angle : std::tan(angle);
}

// The angle from the axis at which the distorted radius first peaks. Beyond it, the model folds
// back and maps rays into the image again. The search takes whole degrees, so that it steps over
// the narrow spike where a fitted pole and zero nearly cancel. A ternary search then refines the
// peak.
double widest_angle(const Lens& lens) {
  const auto radius_at = [&](double angle) {
    const double ideal = ideal_radius(lens, angle);
    return ideal * lens.radial_factor(ideal * ideal);
  };
  constexpr double kStep = std::numbers::pi / 180;
  const int steps = lens.is_fisheye ? 180 : 89;
  int step = 0;
  while (step < steps && radius_at((step + 1) * kStep) > radius_at(step * kStep)) ++step;
  if (step == steps) return lens.is_fisheye ? std::numbers::pi : std::numbers::pi / 2;
  double low = std::max(step - 1, 0) * kStep;
  double high = (step + 1) * kStep;
  while (high - low > 1e-9) {
    const double third = (high - low) / 3;
    if (radius_at(low + third) < radius_at(high - third)) {
      low += third;
    } else {
      high -= third;
    }
  }
  return low;
}

}  // namespace

Lens lens_of(const CameraParameters& camera) {
  Lens lens{};
  lens.is_fisheye = camera.model == CameraModel::fisheye;
  std::ranges::copy(camera.D, lens.d);
  const Matrix to_pixel = times(camera.K, tilt_of(lens.d[12], lens.d[13]));
  std::ranges::copy(to_pixel, lens.to_pixel);
  std::ranges::copy(inverse_of(to_pixel), lens.from_pixel);
  lens.widest = ideal_radius(lens, widest_angle(lens));
  return lens;
}

Matrix rays_of_view(const CameraParameters& camera) {
  return inverse_of(
      times(camera.P ? left_columns(*camera.P) : camera.K, camera.R.value_or(kIdentity)));
}

}  // namespace subtexel::detail
