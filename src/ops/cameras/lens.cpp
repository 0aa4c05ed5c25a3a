#include "ops/cameras/lens.hpp"

#include <algorithm>
#include <numbers>

#include "call/matrix.hpp"

namespace subtexel::detail {
namespace {

// Turns about x and then about y, and projects back along the new optical axis.
Matrix tilt_of(double about_x, double about_y) {
  const double cx = std::cos(about_x);
  const double sx = std::sin(about_x);
  const double cy = std::cos(about_y);
  const double sy = std::sin(about_y);
  const Matrix turn =
      times(Matrix{cy, 0, -sy, 0, 1, 0, sy, 0, cy}, Matrix{1, 0, 0, 0, cx, sx, 0, -sx, cx});
  return times(Matrix{turn[8], 0, -turn[2], 0, turn[8], -turn[5], 0, 0, 1}, turn);
}

}  // namespace

Lens::Lens(const CameraParameters& camera) : is_fisheye_(camera.model == CameraModel::fisheye) {
  std::copy_n(camera.D.begin(), std::min(camera.D.size(), d_.size()), d_.begin());
  const Matrix view =
      times(camera.P ? left_columns(*camera.P) : camera.K, camera.R.value_or(kIdentity));
  std::ranges::copy(to_source(view, false).m, to_ray_.begin());
  to_pixel_ = times(camera.K, tilt_of(d_[12], d_[13]));
  widest_ = widest_angle();
  widest_tangent_ = std::tan(widest_);
}

double Lens::radial_factor(double square) const {
  const auto series = [square](double a, double b, double c, double d) {
    return 1 + square * (a + square * (b + square * (c + square * d)));
  };
  if (is_fisheye_) return series(d_[0], d_[1], d_[2], d_[3]);
  return series(d_[0], d_[1], d_[4], 0) / series(d_[5], d_[6], d_[7], 0);
}

double Lens::radius_at(double angle) const {
  const double ideal = is_fisheye_ ? angle : std::tan(angle);
  return ideal * radial_factor(ideal * ideal);
}

// Past the first peak of the radius, the model would show the image's inside again. The steps are
// coarse, so as to pass over the blip where a fitted pole and zero nearly cancel.
double Lens::widest_angle() const {
  constexpr double kStep = std::numbers::pi / 180;
  const int steps = is_fisheye_ ? 180 : 89;
  int step = 0;
  while (step < steps && radius_at((step + 1) * kStep) > radius_at(step * kStep)) ++step;
  if (step == steps) return is_fisheye_ ? std::numbers::pi : std::numbers::pi / 2;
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

Point Lens::source_of(double x, double y) const {
  constexpr Point kNowhere{NAN, NAN};
  const Vector3 ray = times(to_ray_, Vector3{x, y, 1});
  const double aside = std::sqrt(ray[0] * ray[0] + ray[1] * ray[1]);
  Vector3 bent{0, 0, 1};
  if (is_fisheye_) {
    const double angle = std::atan2(aside, ray[2]);
    if (angle >= widest_) return kNowhere;
    const double scale = aside > 0 ? radius_at(angle) / aside : 0;
    bent = {ray[0] * scale, ray[1] * scale, 1};
  } else {
    if (aside >= widest_tangent_ * ray[2]) return kNowhere;
    const double u = ray[0] / ray[2];
    const double v = ray[1] / ray[2];
    const double r2 = u * u + v * v;
    const double factor = radial_factor(r2);
    bent[0] = u * factor + 2 * d_[2] * u * v + d_[3] * (r2 + 2 * u * u) + r2 * (d_[8] + r2 * d_[9]);
    bent[1] =
        v * factor + 2 * d_[3] * u * v + d_[2] * (r2 + 2 * v * v) + r2 * (d_[10] + r2 * d_[11]);
  }
  const Vector3 pixel = times(to_pixel_, bent);
  return {pixel[0] / pixel[2], pixel[1] / pixel[2]};
}

}  // namespace subtexel::detail
