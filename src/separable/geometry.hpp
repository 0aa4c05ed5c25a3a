// Sizes: what crop, box, fit and enlarge mean.
#pragma once

#include "separable/recipe.hpp"

namespace subtexel::detail {

struct Geometry {
  Rect crop;     ///< in the source
  Rect picture;  ///< in the target; the rest is padding
  Axis x;
  Axis y;
};

/// Throws Error if the options do not suit these shapes.
Geometry geometry_of(Shape source, Shape target, const ResizeOptions& options);

}  // namespace subtexel::detail
