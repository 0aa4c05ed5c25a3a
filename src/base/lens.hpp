// OpenCV's lens models, for the host and the device. Only +, -, *, / and square roots are used,
// since every device rounds those alike.
//
// A ray first becomes an ideal point, whose distance from the axis is the tangent of the ray's
// angle, or for a fisheye that angle itself. Distortion bends the point, and a homography takes it
// to its pixel.
#pragma once

#include <cmath>

#include "base/integers.hpp"
#include "subtexel/points.hpp"

namespace subtexel::detail {

struct Ray {
  double x;
  double y;
  double z;
};

/// atan2(aside, ahead) for aside >= 0. The angle is halved four times, so that the arctangent's
/// Taylor series converges within 12 terms.
SUBTEXEL_SHARED double angle_of(double aside, double ahead) {
  double tangent = aside / (ahead + sqrt(aside * aside + ahead * ahead));
  for (int halving = 0; halving < 3; ++halving) tangent /= 1 + sqrt(1 + tangent * tangent);
  double series = 0;
  SUBTEXEL_UNROLL
  for (int power = 23; power > 0; power -= 2) series = 1.0 / power - tangent * tangent * series;
  return 16 * tangent * series;
}

/// angle / tan(angle), from Lambert's continued fraction, for an angle below pi.
SUBTEXEL_SHARED double angle_over_tangent(double square_of_angle) {
  double fraction = 31;
  for (int odd = 29; odd > 0; odd -= 2) fraction = odd - square_of_angle / fraction;
  return fraction;
}

struct Lens {
  static constexpr double kNowhere = NAN;

  bool is_fisheye;
  double d[14];
  double to_pixel[9];  ///< K times the homography of the sensor's tilt
  double from_pixel[9];
  double widest;  ///< the ideal radius at which the model folds back

  [[nodiscard]] SUBTEXEL_SHARED double radial_factor(double square) const {
    const auto series = [square](double a, double b, double c, double e) {
      return 1 + square * (a + square * (b + square * (c + square * e)));
    };
    if (is_fisheye) return series(d[0], d[1], d[2], d[3]);
    return series(d[0], d[1], d[4], 0) / series(d[5], d[6], d[7], 0);
  }

  /// The pixel that a ray reaches, or NaN if the ray lies beyond `widest`.
  [[nodiscard]] SUBTEXEL_SHARED Point pixel_of(Ray ray) const {
    const double aside = sqrt(ray.x * ray.x + ray.y * ray.y);
    if (!is_fisheye) {
      if (!(aside < widest * ray.z)) return {kNowhere, kNowhere};
      return mapped(to_pixel, bent({ray.x / ray.z, ray.y / ray.z}));
    }
    const double angle = angle_of(aside, ray.z);
    if (!(angle < widest)) return {kNowhere, kNowhere};
    const double scale = aside > 0 ? angle / aside : 0;
    return mapped(to_pixel, bent({ray.x * scale, ray.y * scale}));
  }

  /// The ray through a pixel, scaled so that z is 1 or -1. It is all NaN if no ray reaches the
  /// pixel.
  [[nodiscard]] SUBTEXEL_SHARED Ray ray_of(Point pixel) const {
    const Point ideal = unbent(mapped(from_pixel, pixel));
    const double z = is_fisheye ? angle_over_tangent(ideal.x * ideal.x + ideal.y * ideal.y) : 1;
    if (!(fabs(ideal.x) < HUGE_VAL)) return {kNowhere, kNowhere, kNowhere};
    return {ideal.x / fabs(z), ideal.y / fabs(z), z < 0 ? -1.0 : 1.0};
  }

 private:
  static SUBTEXEL_SHARED Point mapped(const double (&m)[9], Point p) {
    const double w = m[6] * p.x + m[7] * p.y + m[8];
    return {(m[0] * p.x + m[1] * p.y + m[2]) / w, (m[3] * p.x + m[4] * p.y + m[5]) / w};
  }

  [[nodiscard]] SUBTEXEL_SHARED Point bent(Point ideal) const {
    const double u = ideal.x;
    const double v = ideal.y;
    const double r2 = u * u + v * v;
    const double factor = radial_factor(r2);
    if (is_fisheye) return {u * factor, v * factor};
    return {u * factor + 2 * d[2] * u * v + d[3] * (r2 + 2 * u * u) + r2 * (d[8] + r2 * d[9]),
            v * factor + 2 * d[3] * u * v + d[2] * (r2 + 2 * v * v) + r2 * (d[10] + r2 * d[11])};
  }

  // Inverts bent() by Newton's method, with a Jacobian of finite differences, starting on the axis.
  // A step is halved until it stays within `widest` and lowers the error.
  [[nodiscard]] SUBTEXEL_SHARED Point unbent(Point goal) const {
    constexpr int kMostTrials = 100;
    constexpr double kNudge = 0x1p-24;
    const auto square = [](Point p) { return p.x * p.x + p.y * p.y; };
    const auto error_at = [&](Point ideal) {
      const Point found = bent(ideal);
      return Point{found.x - goal.x, found.y - goal.y};
    };
    const double tolerance = 1e-26 * (1 + square(goal));
    Point ideal;
    Point error{-goal.x, -goal.y};
    Point step = goal;
    for (int trial = 0; trial < kMostTrials && tolerance < HUGE_VAL; ++trial) {
      if (square(error) <= tolerance) return ideal;
      const Point next{ideal.x + step.x, ideal.y + step.y};
      const Point left_over = error_at(next);
      if (!(square(next) < widest * widest && square(left_over) < square(error))) {
        step = {step.x / 2, step.y / 2};
        continue;
      }
      ideal = next;
      error = left_over;
      const Point right = error_at({ideal.x + kNudge, ideal.y});
      const Point below = error_at({ideal.x, ideal.y + kNudge});
      const Point by_x{right.x - error.x, right.y - error.y};
      const Point by_y{below.x - error.x, below.y - error.y};
      const double scale = kNudge / (by_x.x * by_y.y - by_x.y * by_y.x);
      step = {scale * (error.y * by_y.x - error.x * by_y.y),
              scale * (error.x * by_x.y - error.y * by_x.x)};
    }
    return {kNowhere, kNowhere};
  }
};

}  // namespace subtexel::detail
