#pragma once

#include "engines/gather/job.hpp"
#include "subtexel/warp.hpp"

namespace subtexel::detail {

/// Returns the map from output points to source points: `matrix` if `is_inverse`, and otherwise its
/// inverse. Throws Error for a matrix that is singular or not finite.
Homography to_source(const Matrix& matrix, bool is_inverse);

inline bool is_affine(const Homography& h) { return h.m[6] == 0 && h.m[7] == 0 && h.m[8] == 1; }

/// The map from output points to source points for a rotation that puts the source's centre on the
/// target's. Quarter turns are exact.
Homography rotation_to_source(double degrees, Shape source, Shape target);

/// See rotated_shape().
Shape shape_around_rotated(Shape source, double degrees);

}  // namespace subtexel::detail
