#include "ops/cameras/rectification.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/algebra.hpp"
#include "base/fail.hpp"
#include "ops/cameras/checks.hpp"
#include "ops/cameras/framing.hpp"

namespace subtexel::detail {
namespace {

using Pair = std::array<CameraParameters, 2>;

bool has_baseline(const Projection& left, const Projection& right) {
  return left[3] != right[3] || left[7] != right[7];
}

Vector3 baseline_in(const stereo::RigOptions& options) {
  if (!options.T) reject("Rig: the baseline is unknown; give T, or cameras whose P hold it");
  const Vector3 t = *options.T;
  check_finite("T", t);
  if (!std::isnormal(length_of(t)))
    reject("Rig: T=({}) has no length; give the baseline", fmt::join(t, ", "));
  return t;
}

// If the cameras' stored R and P already put each point on one row but lack the baseline, adds T's
// baseline to the right P and returns true.
bool complete_stored(Pair& pair, const Matrix& r, const Vector3& t) {
  auto& [left, right] = pair;
  if (!left.P || !right.P || !left.R || !right.R) return false;
  Projection& p = *right.P;
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-4; };
  const Vector3 shift = times(*right.R, scaled(t, 1 / length_of(t)));
  if (p[0] != (*left.P)[0] || p[5] != (*left.P)[5] || p[6] != (*left.P)[6] || !near(shift[1], 0) ||
      !near(shift[2], 0) || !std::ranges::equal(times(*right.R, r), *left.R, near)) {
    return false;
  }
  p[3] += p[0] * shift[0] * length_of(t);
  return true;
}

// The common view has its x along the baseline, and looks between the two optical axes. It has the
// mean focal length, and a centre that keeps the principal points in place on average.
void rectify_anew(Pair& pair, const Matrix& r, const Vector3& t) {
  const Vector3 right_centre = times(transposed(r), scaled(t, -1));
  // A pair that is swapped stays upright, and has negative disparities.
  const double baseline = right_centre[0] < 0 ? -length_of(t) : length_of(t);
  const Vector3 across = scaled(right_centre, 1 / baseline);
  Vector3 down = cross({r[6], r[7], r[8] + 1}, across);
  if (length_of(down) < 0.2) {
    reject("Rig: T=({}) runs along the line of sight; give cameras that stand side by side",
           fmt::join(t, ", "));
  }
  down = scaled(down, 1 / length_of(down));
  const Matrix view = with_rows(across, down, cross(across, down));
  const std::array turns{view, times(view, transposed(r))};
  const double focal = (pair[0].K[4] + pair[1].K[4]) / 2;
  Point centre;
  for (std::size_t i = 0; i < 2; ++i) {
    centre.x += (pair[i].K[2] - focal * turns[i][2] / turns[i][8]) / 2;
    centre.y += (pair[i].K[5] - focal * turns[i][5] / turns[i][8]) / 2;
  }
  for (std::size_t i = 0; i < 2; ++i) {
    pair[i].R = turns[i];
    pair[i].P = {focal, 0, centre.x, i == 0 ? 0 : -focal * baseline, 0, focal, centre.y, 0, 0,
                 0,     1, 0};
  }
}

}  // namespace

std::array<Camera, 2> rectified(const Camera& left, const Camera& right,
                                const stereo::RigOptions& options) {
  const Matrix r = options.R.value_or(kIdentity);
  check_rotation("R", r);
  Pair pair{left.parameters(), right.parameters()};
  const auto& [a, b] = pair;
  const bool is_rectified = a.P && b.P && has_baseline(*a.P, *b.P);
  const double alpha = options.alpha.value_or(-1);
  if (is_rectified && alpha == -1) return {left, right};
  const bool is_stored = is_rectified || complete_stored(pair, r, baseline_in(options));
  if (!is_stored) rectify_anew(pair, r, baseline_in(options));
  if (alpha != -1) frame_views(pair, alpha, !is_stored);
  return {Camera(pair[0]), Camera(pair[1])};
}

// Compares the two translations and does not test for zero, since KITTI's projections also differ a
// little along the other axes.
bool is_stacked(const Projection& left, const Projection& right) {
  return std::abs(left[7] - right[7]) > std::abs(left[3] - right[3]);
}

std::array<double, 16> reprojection_of(const Projection& left, const Projection& right) {
  const double fx = left[0];
  const double aspect = fx / left[5];
  // Z = product / (disparity + offset)
  const bool stacked = is_stacked(left, right);
  const double product = stacked ? left[7] - right[7] : left[3] - right[3];
  const double offset = stacked ? right[6] - left[6] : right[2] - left[2];
  const double skew = left[1] / left[5];
  return {1,
          -skew,
          0,
          skew * left[6] - left[2],  //
          0,
          aspect,
          0,
          -aspect * left[6],  //
          0,
          0,
          0,
          fx,  //
          0,
          0,
          fx / product,
          fx * offset / product};
}

}  // namespace subtexel::detail
