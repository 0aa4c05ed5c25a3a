// The one list of the enumerators' names. name_of(), from_name(), the command's help and the Python
// stubs are all made from it. It is not part of the public API.
//
// Each list is a switch, so that the compiler reports an enumerator that has no name. The values of
// an enumeration must count up from 0, and a value past the last has the empty name.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "subtexel/io.hpp"
#include "subtexel/subtexel.hpp"

namespace subtexel::detail {

constexpr std::string_view spelling(Type value) {
  switch (value) {
    case Type::uint8: return "uint8";
    case Type::uint16: return "uint16";
    case Type::float16: return "float16";
    case Type::float32: return "float32";
    case Type::int16: return "int16";
    case Type::int32: return "int32";
    case Type::int64: return "int64";
    case Type::float64: return "float64";
    case Type::bfloat16: return "bfloat16";
    case Type::boolean: return "bool";
    case Type::int8: return "int8";
    case Type::uint32: return "uint32";
    case Type::uint64: return "uint64";
    case Type::complex64: return "complex64";
  }
  return {};
}

constexpr std::string_view spelling(Format value) {
  switch (value) {
    case Format::gray: return "gray";
    case Format::rgb: return "rgb";
    case Format::bgr: return "bgr";
    case Format::rgba: return "rgba";
    case Format::bgra: return "bgra";
    case Format::nv12: return "nv12";
    case Format::i420: return "i420";
    case Format::yuyv: return "yuyv";
    case Format::bayer_rggb: return "bayer_rggb";
    case Format::bayer_bggr: return "bayer_bggr";
    case Format::bayer_grbg: return "bayer_grbg";
    case Format::bayer_gbrg: return "bayer_gbrg";
    case Format::hsv: return "hsv";
    case Format::lab: return "lab";
    case Format::nv21: return "nv21";
    case Format::uyvy: return "uyvy";
    case Format::i444: return "i444";
    case Format::p010: return "p010";
  }
  return {};
}

constexpr std::string_view spelling(YuvMatrix value) {
  switch (value) {
    case YuvMatrix::bt601: return "bt601";
    case YuvMatrix::bt709: return "bt709";
    case YuvMatrix::bt2020: return "bt2020";
  }
  return {};
}

constexpr std::string_view spelling(YuvRange value) {
  switch (value) {
    case YuvRange::limited: return "limited";
    case YuvRange::full: return "full";
  }
  return {};
}

constexpr std::string_view spelling(Chroma value) {
  switch (value) {
    case Chroma::nearest: return "nearest";
    case Chroma::linear: return "linear";
  }
  return {};
}

constexpr std::string_view spelling(Siting value) {
  switch (value) {
    case Siting::center: return "center";
    case Siting::left: return "left";
  }
  return {};
}

constexpr std::string_view spelling(Demosaic value) {
  switch (value) {
    case Demosaic::bilinear: return "bilinear";
    case Demosaic::malvar: return "malvar";
  }
  return {};
}

constexpr std::string_view spelling(BitPacking value) {
  switch (value) {
    case BitPacking::mipi: return "mipi";
    case BitPacking::genicam: return "genicam";
  }
  return {};
}

constexpr std::string_view spelling(CropRounding value) {
  switch (value) {
    case CropRounding::even: return "even";
    case CropRounding::floor: return "floor";
  }
  return {};
}

constexpr std::string_view spelling(Filter value) {
  switch (value) {
    case Filter::nearest: return "nearest";
    case Filter::area: return "area";
    case Filter::box: return "box";
    case Filter::linear: return "linear";
    case Filter::hamming: return "hamming";
    case Filter::cubic: return "cubic";
    case Filter::mitchell: return "mitchell";
    case Filter::lanczos: return "lanczos";
  }
  return {};
}

constexpr std::string_view spelling(Fit value) {
  switch (value) {
    case Fit::stretch: return "stretch";
    case Fit::contain: return "contain";
    case Fit::cover: return "cover";
    case Fit::pad: return "pad";
  }
  return {};
}

constexpr std::string_view spelling(Border value) {
  switch (value) {
    case Border::constant: return "constant";
    case Border::replicate: return "replicate";
    case Border::reflect: return "reflect";
    case Border::reflect101: return "reflect101";
    case Border::wrap: return "wrap";
  }
  return {};
}

constexpr std::string_view spelling(Precision value) {
  switch (value) {
    case Precision::full: return "full";
    case Precision::texture: return "texture";
  }
  return {};
}

constexpr std::string_view spelling(Fetch value) {
  switch (value) {
    case Fetch::automatic: return "auto";
    case Fetch::texture: return "texture";
    case Fetch::global: return "global";
  }
  return {};
}

constexpr std::string_view spelling(Gradient value) {
  switch (value) {
    case Gradient::x: return "x";
    case Gradient::y: return "y";
    case Gradient::magnitude: return "magnitude";
  }
  return {};
}

constexpr std::string_view spelling(Alpha value) {
  switch (value) {
    case Alpha::none: return "none";
    case Alpha::straight: return "straight";
  }
  return {};
}

constexpr std::string_view spelling(Match value) {
  switch (value) {
    case Match::none: return "none";
    case Match::pillow: return "pillow";
    case Match::opencv: return "opencv";
    case Match::torch: return "torch";
    case Match::pillow13: return "pillow13";
  }
  return {};
}

constexpr std::string_view spelling(Anchor value) {
  switch (value) {
    case Anchor::center: return "center";
    case Anchor::top_left: return "top_left";
  }
  return {};
}

constexpr std::string_view spelling(StepKind value) {
  switch (value) {
    case StepKind::brightness: return "brightness";
    case StepKind::contrast: return "contrast";
    case StepKind::saturation: return "saturation";
    case StepKind::sharpness: return "sharpness";
    case StepKind::hue: return "hue";
    case StepKind::gamma: return "gamma";
    case StepKind::posterize: return "posterize";
    case StepKind::solarize: return "solarize";
    case StepKind::invert: return "invert";
    case StepKind::autocontrast: return "autocontrast";
    case StepKind::equalize: return "equalize";
    case StepKind::gray: return "gray";
    case StepKind::affine: return "affine";
    case StepKind::pillow_blur: return "pillow_blur";
  }
  return {};
}

constexpr std::string_view spelling(Palette value) {
  switch (value) {
    case Palette::colors: return "colors";
    case Palette::indices: return "indices";
  }
  return {};
}

constexpr std::string_view spelling(Damaged value) {
  switch (value) {
    case Damaged::refuse: return "refuse";
    case Damaged::recover: return "recover";
  }
  return {};
}

constexpr std::string_view spelling(Color value) {
  switch (value) {
    case Color::keep: return "keep";
    case Color::srgb: return "srgb";
  }
  return {};
}

constexpr std::string_view spelling(Subsampling value) {
  switch (value) {
    case Subsampling::yuv444: return "4:4:4";
    case Subsampling::yuv422: return "4:2:2";
    case Subsampling::yuv420: return "4:2:0";
  }
  return {};
}

constexpr std::string_view spelling(LutFilter value) {
  switch (value) {
    case LutFilter::tetrahedral: return "tetrahedral";
    case LutFilter::linear: return "linear";
  }
  return {};
}

constexpr std::string_view spelling(CameraModel value) {
  switch (value) {
    case CameraModel::pinhole: return "pinhole";
    case CameraModel::fisheye: return "fisheye";
  }
  return {};
}

constexpr std::string_view spelling(stereo::Method value) {
  switch (value) {
    case stereo::Method::sgm: return "sgm";
    case stereo::Method::bm: return "bm";
  }
  return {};
}

constexpr std::string_view spelling(stereo::Quality value) {
  switch (value) {
    case stereo::Quality::fast: return "fast";
    case stereo::Quality::balanced: return "balanced";
    case stereo::Quality::best: return "best";
  }
  return {};
}

constexpr std::string_view spelling(stereo::Cost value) {
  switch (value) {
    case stereo::Cost::ad: return "ad";
    case stereo::Cost::sd: return "sd";
    case stereo::Cost::census: return "census";
  }
  return {};
}

/// How many numbers follow a step's name in Python and on the command line.
constexpr int amounts_of(StepKind kind) {
  if (kind == StepKind::affine) return 6;
  return kind >= StepKind::invert && kind <= StepKind::gray ? 0 : 1;
}

template <class Enum>
constexpr std::size_t count_enumerators() {
  std::size_t count = 0;
  while (!spelling(static_cast<Enum>(count)).empty()) ++count;
  return count;
}

/// Every enumerator of `Enum`, in order.
template <class Enum>
inline constexpr auto kEnumerators = [] {
  std::array<Enum, count_enumerators<Enum>()> values{};
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = static_cast<Enum>(index);
  return values;
}();

/// Their names, in the same order.
template <class Enum>
inline constexpr auto kSpellings = [] {
  std::array<std::string_view, count_enumerators<Enum>()> names{};
  for (std::size_t index = 0; index < names.size(); ++index)
    names[index] = spelling(static_cast<Enum>(index));
  return names;
}();

}  // namespace subtexel::detail
