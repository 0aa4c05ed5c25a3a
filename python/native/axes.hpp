// Which axis of an array is which. Axes are spelled with n (image), h, w and c (channel).
#pragma once

#include "arrays.hpp"

namespace subtexel::python {

/// `layout` is None, "hwc" or "chw". Raises ValueError for a shape that is no image's.
std::string_view axes_of(nb::handle name, const Array& array, nb::handle layout);

/// Those of one image with a channel axis.
std::string_view axes_with_channels(nb::handle layout);

}  // namespace subtexel::python
