#include "io/metadata/profile.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/metadata/color_tags.hpp"
#include "io/metadata/lcms.hpp"

namespace subtexel::io {
namespace {

// The header names the device's colour space at byte 16, and has "acsp" at byte 36.
cmsUInt32Number space_of(ByteSpan profile) {
  const bool is_profile = big_endian(profile, 36, 4) == cmsMagicNumber;
  return is_profile ? static_cast<cmsUInt32Number>(big_endian(profile, 16, 4)) : 0;
}

int channels_in(ByteSpan profile) { return space_of(profile) == cmsSigGrayData ? 1 : 3; }

cmsUInt32Number layout_of(const ImageView& pixels) {
  const bool grey = pixels.channels() < 3;
  return static_cast<cmsUInt32Number>(
      COLORSPACE_SH(grey ? PT_GRAY : PT_RGB) | CHANNELS_SH(grey ? 1 : 3) |
      EXTRA_SH(1 - pixels.channels() % 2) | BYTES_SH(size_of(pixels.type())));
}

// Converts `source`, whose Little CMS pixel format is `layout`, from `profile` to sRGB. Returns
// false if the profile is damaged or for other channels. Alpha in `target` is left as it is.
bool transform(const Profile& profile, cmsUInt32Number layout, const ImageView& source,
               const ImageView& target) {
  if (!profile) return false;
  const Profile srgb = target.channels() < 3 ? make_profile(1, kSrgbChromaticities, srgb_curve())
                                             : Profile(cmsCreate_sRGBProfile());
  // For 16-bit input, Little CMS's optimiser would use a coarse look-up table, which is 8 levels of
  // 255 off where colours leave the gamut.
  const cmsUInt32Number flags = T_BYTES(layout) > 1 ? cmsFLAGS_NOOPTIMIZE : 0;
  const Transform to_srgb(cmsCreateTransform(profile.get(), layout, srgb.get(), layout_of(target),
                                             INTENT_PERCEPTUAL, flags));
  for (int y = 0; to_srgb && y < source.height(); ++y) {
    detail::allow_interrupt();
    cmsDoTransform(to_srgb.get(), row_of(source, y), row_of(target, y),
                   static_cast<cmsUInt32Number>(source.width()));
  }
  return to_srgb != nullptr;
}

using Levels = std::vector<std::uint16_t>;

// Converts 16-bit pixels from `profile` to sRGB. The result is empty if the profile is damaged.
Levels in_srgb(ByteSpan profile, Levels levels) {
  const int channels = channels_in(profile);
  const auto pixels = ImageView::interleaved(
      levels.data(), Type::uint16, {static_cast<int>(levels.size()) / channels, 1, channels});
  return transform(open_profile(profile), layout_of(pixels), pixels, pixels) ? levels : Levels();
}

bool are_alike(const Levels& first, const Levels& second) {
  return std::ranges::equal(first, second, [](int a, int b) { return std::abs(a - b) <= 2 * 257; });
}

std::optional<Bytes> with_same_greys(ByteSpan profile, int channels) {
  const auto own = static_cast<std::size_t>(channels_in(profile));
  Levels ramp;
  for (int level = 0; level < 256; ++level)
    ramp.insert(ramp.end(), own, static_cast<std::uint16_t>(257 * level));
  const Levels looks = in_srgb(profile, ramp);
  if (looks.empty()) return std::nullopt;
  if (are_alike(looks, ramp)) return Bytes();
  const ToneCurve srgb = srgb_curve();
  Levels light;
  for (std::size_t i = own / 2; i < looks.size(); i += own)
    light.push_back(cmsEvalToneCurve16(srgb.get(), looks[i]));
  const ToneCurve curve(cmsBuildTabulatedToneCurve16(nullptr, 256, light.data()));
  return saved(make_profile(channels, kSrgbChromaticities, curve), "The greys of another profile");
}

}  // namespace

bool is_for_other_channels(ByteSpan profile, int channels) {
  const cmsUInt32Number space = space_of(profile);
  return space != 0 && space != (channels < 3 ? cmsSigGrayData : cmsSigRgbData);
}

std::optional<Bytes> profile_for(ByteSpan profile, int channels) {
  if (!open_profile(profile) || is_for_other_channels(profile, channels_in(profile)))
    return std::nullopt;
  if (!is_for_other_channels(profile, channels)) return bytes_from(profile);
  const ColorTags tags = tags_in(profile);
  return tags != ColorTags() ? profile_from(tags, channels) : with_same_greys(profile, channels);
}

bool is_like_srgb(ByteSpan profile) {
  constexpr int kSteps = 6;
  Levels colours;
  for (int index = 0; index < kSteps * kSteps * kSteps; ++index) {
    for (const int step : {index % kSteps, index / kSteps % kSteps, index / kSteps / kSteps})
      colours.push_back(static_cast<std::uint16_t>((step + 1) * UINT16_MAX / (kSteps + 1)));
  }
  return are_alike(in_srgb(profile, colours), colours);
}

void convert_to_srgb(ByteSpan profile, const ImageView& pixels) {
  if (transform(open_profile(profile), layout_of(pixels), pixels, pixels)) return;
  detail::fail(ErrorCode::file, "its colour profile is damaged; read it with color='keep'");
}

void lab_to_srgb(const ImageView& lab, const ImageView& rgb) {
  if (!transform(Profile(cmsCreateLab4Profile(nullptr)), TYPE_Lab_16, lab, rgb))
    throw std::bad_alloc();
}

void inks_to_srgb(ByteSpan profile, const ImageView& inks, const ImageView& rgb) {
  if (transform(open_profile(profile), TYPE_CMYK_8_REV, inks, rgb)) return;
  for (int y = 0; y < inks.height(); ++y) {
    detail::allow_interrupt();
    const unsigned char* ink = row_of(inks, y);
    unsigned char* colour = row_of(rgb, y);
    for (int x = 0; x < inks.width(); ++x, ink += 4) {
      for (int c = 0; c < 3; ++c)
        *colour++ = static_cast<unsigned char>((ink[c] * ink[3] + 127) / 255);
    }
  }
}

}  // namespace subtexel::io
