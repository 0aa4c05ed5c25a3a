#include "subtexel/names.hpp"

#include <array>

#include <fmt/ranges.h>

#include "core/fail.hpp"
#include "subtexel/convert.hpp"
#include "subtexel/io.hpp"
#include "subtexel/lut.hpp"
#include "subtexel/preprocess.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/sample.hpp"
#include "subtexel/sobel.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel {
namespace {

// Each list is in the order of its enumerators.
template <class... Names>
constexpr auto list(Names... names) {
  return std::array{std::string_view(names)...};
}
constexpr auto names(Type) {
  return list("uint8", "uint16", "float16", "float32", "int16", "int32", "int64", "float64",
              "bfloat16");
}
constexpr auto names(Format) {
  return list("gray", "rgb", "bgr", "rgba", "bgra", "nv12", "i420", "yuyv", "bayer_rggb",
              "bayer_bggr", "bayer_grbg", "bayer_gbrg");
}
constexpr auto names(YuvMatrix) { return list("bt601", "bt709", "bt2020"); }
constexpr auto names(YuvRange) { return list("limited", "full"); }
constexpr auto names(Chroma) { return list("nearest", "linear"); }
constexpr auto names(CropRounding) { return list("even", "floor"); }
constexpr auto names(Fit) { return list("stretch", "contain", "cover", "pad"); }
constexpr auto names(Alpha) { return list("none", "straight"); }
constexpr auto names(Match) { return list("none", "pillow", "opencv", "torch"); }
constexpr auto names(LutFilter) { return list("tetrahedral", "linear"); }
constexpr auto names(Color) { return list("keep", "srgb"); }
constexpr auto names(Border) {
  return list("constant", "replicate", "reflect", "reflect101", "wrap");
}
constexpr auto names(Gradient) { return list("x", "y", "magnitude"); }
constexpr auto names(Precision) { return list("full", "texture"); }
constexpr auto names(Fetch) { return list("auto", "texture", "global"); }
constexpr auto names(CameraModel) { return list("pinhole", "fisheye"); }
constexpr auto names(stereo::Method) { return list("sgm", "bm"); }
constexpr auto names(stereo::Quality) { return list("fast", "balanced", "best"); }
constexpr auto names(stereo::Cost) { return list("ad", "sd", "census"); }
constexpr auto names(Filter) {
  return list("nearest", "area", "box", "linear", "hamming", "cubic", "mitchell", "lanczos");
}

}  // namespace

template <class Enum>
std::string_view name_of(Enum value) {
  static constexpr auto kNames = names(Enum{});
  const auto index = static_cast<std::size_t>(value);
  if (index >= kNames.size()) {
    detail::reject("the enumerator {} is unknown; use one of {}", static_cast<int>(value),
                   fmt::join(kNames, ", "));
  }
  return kNames[index];
}

template <class Enum>
Enum from_name(std::string_view argument, std::string_view name) {
  static constexpr auto kNames = names(Enum{});
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    if (kNames[index] == name) return static_cast<Enum>(index);
  }
  detail::reject("{}='{}' is unknown; use one of {}", argument, name, fmt::join(kNames, ", "));
}

#define SUBTEXEL_NAMED(Enum)                     \
  template std::string_view name_of<Enum>(Enum); \
  template Enum from_name<Enum>(std::string_view, std::string_view)

SUBTEXEL_NAMED(Type);
SUBTEXEL_NAMED(Format);
SUBTEXEL_NAMED(YuvMatrix);
SUBTEXEL_NAMED(YuvRange);
SUBTEXEL_NAMED(Chroma);
SUBTEXEL_NAMED(CropRounding);
SUBTEXEL_NAMED(Filter);
SUBTEXEL_NAMED(Fit);
SUBTEXEL_NAMED(Border);
SUBTEXEL_NAMED(Precision);
SUBTEXEL_NAMED(Fetch);
SUBTEXEL_NAMED(Gradient);
SUBTEXEL_NAMED(Alpha);
SUBTEXEL_NAMED(Match);
SUBTEXEL_NAMED(Color);
SUBTEXEL_NAMED(LutFilter);
SUBTEXEL_NAMED(CameraModel);
SUBTEXEL_NAMED(stereo::Method);
SUBTEXEL_NAMED(stereo::Quality);
SUBTEXEL_NAMED(stereo::Cost);

}  // namespace subtexel
