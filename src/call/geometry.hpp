// Sizes: what crop, box, fit and enlarge mean.
#pragma once

#include <vector>

#include "base/batch.hpp"
#include "engines/separable/recipe.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

struct Geometry {
  Rect crop;     ///< in the source
  Rect picture;  ///< in the target; the rest is padding
  Axis x;
  Axis y;
};

/// Throws Error if the options do not suit these shapes.
Geometry geometry_of(Shape source, Shape target, const ResizeOptions& options);

/// A resize to `shorter_side`, whose centre is then cropped or padded to the target.
Geometry centre_crop_of(Shape source, Shape target, const ResizeOptions& options, int shorter_side,
                        CropRounding rounding);

/// The parts of `frame` outside `picture`.
std::vector<Batch> bars_around(const Batch& frame, Rect picture);

}  // namespace subtexel::detail
