#pragma once

#include "subtexel/rig.hpp"

namespace subtexel::detail {

/// The two cameras with an R and a P in which a point has one row, and a baseline. Throws Error.
std::array<Camera, 2> rectified(const Camera& left, const Camera& right,
                                const stereo::RigOptions& options);

/// Whether stored projections put a point in one column, and not in one row.
bool is_stacked(const Projection& left, const Projection& right);

/// Rig::Q() for such cameras.
std::array<double, 16> reprojection_of(const Projection& left, const Projection& right);

}  // namespace subtexel::detail
