// The coefficients for the options' matrix and range, at the depth of the side that is YUV.
#pragma once

#include "base/yuv.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::detail {

YuvToRgb yuv_to_rgb(const ConvertOptions& options);

/// For red first.
RgbToYuv rgb_to_yuv(const ConvertOptions& options);

}  // namespace subtexel::detail
