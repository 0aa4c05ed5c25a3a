// The coefficients for the options' matrix and range, at the depth of the side that is YUV.
#pragma once

#include "base/yuv.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::detail {

YuvToRgb yuv_to_rgb(const ConvertOptions& options);

/// The weights are in the order red, green, blue, whatever the source's order is.
RgbToYuv rgb_to_yuv(const ConvertOptions& options);

}  // namespace subtexel::detail
