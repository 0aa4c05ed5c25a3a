#pragma once

#include "base/algebra.hpp"

namespace subtexel::detail {

/// From the pixels of the undistorted view to those of the camera's image.
class Lens {
 public:
  explicit Lens(const CameraParameters& camera);

  /// NaN where the camera sees nothing.
  [[nodiscard]] Point source_of(double x, double y) const;

 private:
  [[nodiscard]] double radial_factor(double square) const;
  [[nodiscard]] double radius_at(double angle) const;
  [[nodiscard]] double widest_angle() const;

  bool is_fisheye_;
  std::array<double, 14> d_{};
  Matrix to_ray_;
  Matrix to_pixel_;  // the sensor's tilt, and K
  double widest_;
  double widest_tangent_;
};

}  // namespace subtexel::detail
