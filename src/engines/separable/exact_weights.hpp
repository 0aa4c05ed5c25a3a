// Weights in double, before any back end's rounding.
#pragma once

#include "engines/separable/convolution.hpp"
#include "engines/separable/filters.hpp"
#include "engines/separable/weights.hpp"

namespace subtexel::detail {

/// Each output's weights sum to one, within rounding.
Weights<double> exact_weights(const Recipe& recipe, const Axis& axis);

/// With `antialias`, the filter is stretched by the ratio when shrinking.
Convolution convolution_of(const Axis& axis, FilterShape shape, bool antialias);

/// `axis` is recipe.x or recipe.y.
OpencvAxis opencv_axis_of(const Recipe& recipe, const Axis& axis);

/// Whether OpenCV's `area` averages; when either axis grows it interpolates instead.
bool opencv_averages(const Recipe& recipe);

}  // namespace subtexel::detail
