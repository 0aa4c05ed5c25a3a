// The weight function of each filter.
#pragma once

#include "subtexel/resize.hpp"

namespace subtexel::detail {

struct FilterShape {
  double (*weight)(double distance);
  double support;  ///< the weight is zero at greater distances
};

/// For box, linear, hamming, cubic, mitchell and lanczos.
FilterShape shape_of(Filter filter);

/// The variants that OpenCV interpolates with: cubic has a = -0.75, and lanczos four lobes.
FilterShape opencv_shape_of(Filter filter);

}  // namespace subtexel::detail
