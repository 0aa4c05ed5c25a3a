#pragma once

#include "subtexel/rig.hpp"

namespace subtexel::detail {

/// Returns the cameras with an R and a P that put each point on the same row of both views. The
/// projections hold the baseline. Throws Error if the options do not allow that.
std::array<Camera, 2> rectified(const Camera& left, const Camera& right,
                                const stereo::RigOptions& options);

/// Whether stored projections put a point in one column, and not in one row.
bool is_stacked(const Projection& left, const Projection& right);

/// The matrix Rig::Q() for the projections of two rectified cameras.
std::array<double, 16> reprojection_of(const Projection& left, const Projection& right);

}  // namespace subtexel::detail
