// Sizes: what crop, box, fit and enlarge mean.
#pragma once

#include "engines/separable/job.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

/// Throws Error if the options do not suit these shapes.
Geometry geometry_of(Shape source, Shape target, const ResizeOptions& options);

/// A resize to `shorter_side`, whose centre is then cropped or padded to the target.
Geometry centre_crop_of(Shape source, Shape target, const ResizeOptions& options, int shorter_side,
                        CropRounding rounding);

/// A part of the source outside which no pixel has any weight, whatever the filter.
Rect source_under(const Geometry& geometry);

/// See resized_shape().
Shape requested_shape(Shape source, const SizeRequest& request, const ResizeOptions& options);

}  // namespace subtexel::detail
