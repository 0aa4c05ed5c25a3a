// Sizes: what crop, box, fit and enlarge mean.
#pragma once

#include <algorithm>
#include <cmath>

#include "engines/separable/job.hpp"
#include "subtexel/preprocess.hpp"

namespace subtexel::detail {

/// Rounds a scaled side to whole pixels, half to even, and to at least 1.
inline double rounded_side(double side) { return std::max(1.0, std::nearbyint(side)); }

/// Throws Error if the options do not suit these shapes.
Geometry geometry_of(Shape source, Shape target, const ResizeOptions& options);

/// How preprocess() finds the picture of one result. The first of `size`, `shorter_side` and `fit`
/// that is given chooses its scale.
struct Framing {
  std::optional<Rect> crop;
  std::optional<Box> box;  ///< in the crop's coordinates; it may reach outside the crop
  std::optional<Shape> size;
  std::optional<int> shorter_side;
  Fit fit;
  bool enlarge;
  Anchor anchor;
  CropRounding rounding;
};

/// A box of a crop, scaled to `size`, with its corner at (left, top) of the target.
struct Placed {
  Rect crop;
  Box box;
  Shape size;
  int left;
  int top;
};

Placed placed_by(Shape source, Shape target, const Framing& framing);

/// Clips a placed box to the output pixels that lie in the target and whose centres map into the
/// crop. The rest of the target is padding.
Geometry geometry_of(const Placed& placed, Shape target);

/// A part of the source outside which no pixel has any weight, whatever the filter.
Rect source_under(const Geometry& geometry);
Interval source_under(const Axis& axis);

/// See resized_shape().
Shape requested_shape(Shape source, const SizeRequest& request, const ResizeOptions& options);

}  // namespace subtexel::detail
