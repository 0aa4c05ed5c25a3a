#include "call/yuv_matrices.hpp"

#include <cmath>

#include "base/checks.hpp"

namespace subtexel::detail {
namespace {

/// Y = red R + green G + blue B; U = (B - Y) / (2 - 2 blue); V = (R - Y) / (2 - 2 red).
struct YuvScales {
  YuvScales(const ConvertOptions& options, bool is_deep) {
    check_known(options.matrix, options.range);
    constexpr double kWeights[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    red = kWeights[static_cast<int>(options.matrix)][0];
    blue = kWeights[static_cast<int>(options.matrix)][1];
    green = 1 - red - blue;
    const bool limited = options.range == YuvRange::limited;
    const int step = is_deep ? 4 : 1;  // the levels in one 8-bit level
    const double white = is_deep ? 65535 : 255;
    const auto levels = [&](int if_limited) {
      return (limited ? if_limited * step : 256 * step - 1) / white;
    };
    black = limited ? 16 * step : 0;
    luma = levels(219);
    u = levels(224) / (2 - 2 * blue);
    v = levels(224) / (2 - 2 * red);
  }

  double red;
  double green;
  double blue;
  int black;
  double luma;  ///< stored luma levels for each RGB level of Y
  double u;     ///< stored chroma levels for each RGB level of B - Y, and `v` of R - Y
  double v;
};

auto fixed_with(int bits) {
  return [bits](double value) { return static_cast<int>(std::lrint(value * (1 << bits))); };
}

using Deep = YuvDepth<std::uint16_t>;

}  // namespace

YuvToRgb yuv_to_rgb(const ConvertOptions& options) {
  const bool is_deep = options.source == Format::p010;
  const YuvScales scales(options, is_deep);
  const auto fixed = fixed_with(is_deep ? Deep::kDecodingBits : kYuvBits);
  const int luma = fixed(1 / scales.luma);
  return {.luma = luma,
          .bias = fixed(0.5) - scales.black * luma,
          .red_v = fixed(1 / scales.v),
          .green_u = fixed(-scales.blue / scales.green / scales.u),
          .green_v = fixed(-scales.red / scales.green / scales.v),
          .blue_u = fixed(1 / scales.u)};
}

RgbToYuv rgb_to_yuv(const ConvertOptions& options) {
  const bool is_deep = options.target == Format::p010;
  const YuvScales scales(options, is_deep);
  const auto fixed = fixed_with(is_deep ? Deep::kEncodingBits : kYuvBits);
  RgbToYuv encoding{.y = {fixed(scales.red * scales.luma), 0, fixed(scales.blue * scales.luma)},
                    .y_bias = fixed(scales.black + 0.5),
                    .u = {fixed(-scales.red * scales.u), 0, fixed((1 - scales.blue) * scales.u)},
                    .v = {fixed((1 - scales.red) * scales.v), 0, fixed(-scales.blue * scales.v)}};
  for (int* weights : {encoding.y, encoding.u, encoding.v})
    weights[1] = (weights == encoding.y ? fixed(scales.luma) : 0) - weights[0] - weights[2];
  return encoding;
}

}  // namespace subtexel::detail
