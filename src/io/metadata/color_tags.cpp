#include "io/metadata/color_tags.hpp"

#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "io/metadata/lcms.hpp"

namespace subtexel::io {
namespace {

using namespace std::string_view_literals;

constexpr double kPngUnit = 100'000;
constexpr auto kCodePointsTag = static_cast<cmsTagSignature>(0x63696370);  // "cicp", of ICC 4.4
constexpr auto kPngTag = static_cast<cmsTagSignature>(0x73747870);         // "stxp", our own
// A tag's data follows the name of its type and four zeros.
constexpr std::size_t kTagHead = 8;

constexpr int kUnspecified = 2;
constexpr int kSrgbPrimaries = 1;
constexpr int kSrgbTransfer = 13;

// H.273, table 2. Any other number is taken for sRGB's.
Chromaticities chromaticities_of(int primaries) {
  switch (primaries) {
    case 4: return {0.310, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08};
    case 5: return {0.3127, 0.3290, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06};
    case 6:
    case 7: return {0.3127, 0.3290, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070};
    case 8: return {0.310, 0.316, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049};
    case 9: return {0.3127, 0.3290, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046};
    case 11: return {0.314, 0.351, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060};
    case 12: return {0.3127, 0.3290, 0.680, 0.320, 0.265, 0.690, 0.150, 0.060};
    case 22: return {0.3127, 0.3290, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077};
    default: return kSrgbChromaticities;
  }
}

// These two map an HDR signal of 0 to 1 to linear light, in which 1 is the reference white of 203
// cd/m2 from ITU-R BT.2408.
double light_of_pq(double signal) {
  const double power = std::pow(signal, 1 / 78.84375);
  const double ratio = std::max(power - 0.8359375, 0.0) / (18.8515625 - 18.6875 * power);
  return 10'000 * std::pow(ratio, 1 / 0.1593017578125) / 203;
}

double light_of_hlg(double signal) {
  const double scene = signal <= 0.5
                           ? signal * signal / 3
                           : (std::exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
  return 1000 * std::pow(scene, 1.2) / 203;
}

ToneCurve power_curve(double exponent) { return ToneCurve(cmsBuildGamma(nullptr, exponent)); }

template <class Light>
ToneCurve sampled_curve(const Light& light) {
  std::array<cmsUInt16Number, 1024> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double value = std::clamp<double>(light(double(i) / (table.size() - 1)), 0, 1);
    table.at(i) = static_cast<cmsUInt16Number>(std::lround(value * UINT16_MAX));
  }
  return ToneCurve(cmsBuildTabulatedToneCurve16(nullptr, table.size(), table.data()));
}

// H.273, table 3. Other numbers, such as BT.709's, get sRGB's curve, with which still pictures are
// shown.
ToneCurve curve_of(int transfer) {
  switch (transfer) {
    case 4: return power_curve(2.2);
    case 5: return power_curve(2.8);
    case 8: return power_curve(1);
    case 16: return sampled_curve(light_of_pq);
    case 17: return power_curve(2.6);
    case 18: return sampled_curve(light_of_hlg);
    default: return srgb_curve();
  }
}

Bytes saved_with(const Profile& profile, cmsTagSignature tag, const Bytes& data,
                 const std::string& description) {
  if (!profile) return {};
  cmsWriteRawTag(profile.get(), tag, data.data(), static_cast<cmsUInt32Number>(data.size()));
  return saved(profile, description.c_str());
}

Bytes profile_of(CodePoints points, int channels) {
  const auto [primaries, transfer, full_range] = points;
  if (full_range && (primaries == kSrgbPrimaries || primaries == kUnspecified) &&
      (transfer == kSrgbTransfer || transfer == kUnspecified)) {
    return {};
  }
  ToneCurve curve = curve_of(transfer);
  if (curve && !full_range) {
    curve = sampled_curve([&](double signal) {
      const double stretched = std::clamp((255 * signal - 16) / 219, 0.0, 1.0);
      return cmsEvalToneCurveFloat(curve.get(), static_cast<float>(stretched));
    });
  }
  Bytes data;
  append(data, "cicp\0\0\0\0"sv);
  for (const int value : {primaries, transfer, 0, int{full_range}})
    data.push_back(static_cast<std::byte>(value));
  return saved_with(make_profile(channels, chromaticities_of(primaries), curve), kCodePointsTag,
                    data, fmt::format("H.273 primaries {}, transfer {}", primaries, transfer));
}

// Old programs write a gamma of 1/2.2 and sRGB's primaries where they mean sRGB.
Bytes profile_of_png(const ColorTags& tags, int channels) {
  const bool has_gamma = tags.gamma >= kPngUnit / 100 && tags.gamma <= 100 * kPngUnit;
  const bool has_colours = tags.chromaticities[1] != 0 &&
                           std::ranges::max(tags.chromaticities) <= std::uint32_t(kPngUnit);
  bool is_srgb = !has_gamma || std::abs(tags.gamma / kPngUnit - 1 / 2.2) < 1e-3;
  Chromaticities colours = kSrgbChromaticities;
  for (std::size_t i = 0; has_colours && i < colours.size(); ++i) {
    const double own = tags.chromaticities.at(i) / kPngUnit;
    if (std::abs(own - std::exchange(colours.at(i), own)) > 1e-3) is_srgb = false;
  }
  if (is_srgb) return {};
  Bytes data;
  append(data, "ui32\0\0\0\0"sv);
  append_big_endian(data, has_gamma ? tags.gamma : 0, 4);
  for (const std::uint32_t value : tags.chromaticities)
    append_big_endian(data, has_colours ? value : 0, 4);
  const ToneCurve curve = has_gamma ? power_curve(kPngUnit / tags.gamma) : srgb_curve();
  return saved_with(make_profile(channels, colours, curve), kPngTag, data,
                    "From a PNG's gamma and chromaticities");
}

// Returns a tag's data after its head, or nothing unless that has exactly `size` bytes.
Bytes data_of(const Profile& profile, cmsTagSignature tag, std::size_t size) {
  Bytes data(kTagHead + size);
  const auto whole = static_cast<cmsUInt32Number>(data.size());
  const bool is_there = profile && cmsReadRawTag(profile.get(), tag, nullptr, 0) == whole &&
                        cmsReadRawTag(profile.get(), tag, data.data(), whole) == whole;
  return is_there ? bytes_from(tail(data, kTagHead)) : Bytes();
}

}  // namespace

Bytes profile_from(const ColorTags& tags, int channels) {
  return tags.code_points ? profile_of(*tags.code_points, channels)
                          : profile_of_png(tags, channels);
}

ColorTags tags_in(ByteSpan profile) {
  const Profile opened = open_profile(profile);
  ColorTags tags;
  if (const Bytes data = data_of(opened, kCodePointsTag, 4); !data.empty()) {
    tags.code_points = {std::to_integer<int>(data[0]), std::to_integer<int>(data[1]),
                        data[3] != std::byte{0}};
  }
  const Bytes words = data_of(opened, kPngTag, 4 * (1 + tags.chromaticities.size()));
  tags.gamma = static_cast<std::uint32_t>(big_endian(words, 0, 4));
  for (std::size_t i = 0; i < tags.chromaticities.size(); ++i)
    tags.chromaticities.at(i) = static_cast<std::uint32_t>(big_endian(words, 4 + 4 * i, 4));
  return tags;
}

const Bytes& adobe_rgb_profile() {
  static const Bytes profile =
      saved(make_profile(3, {0.3127, 0.3290, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06},
                         power_curve(563.0 / 256)),
            "Compatible with Adobe RGB (1998)");
  return profile;
}

}  // namespace subtexel::io
