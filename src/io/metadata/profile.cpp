#include "io/metadata/profile.hpp"

#include <array>
#include <memory>

#include <lcms2.h>

#include "base/fail.hpp"
#include "base/interrupt.hpp"

namespace subtexel::io {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

Profile open_profile(ByteSpan bytes) {
  const auto size = static_cast<cmsUInt32Number>(bytes.size());
  return {size == 0 ? nullptr : cmsOpenProfileFromMem(bytes.data(), size), cmsCloseProfile};
}

Profile srgb_profile(bool grey) {
  if (!grey) return {cmsCreate_sRGBProfile(), cmsCloseProfile};
  // ICC's curve 4: (a x + b)^gamma from d on, and c x below.
  constexpr std::array kCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> curve(
      cmsBuildParametricToneCurve(nullptr, 4, kCurve.data()), cmsFreeToneCurve);
  return {cmsCreateGrayProfile(cmsD50_xyY(), curve.get()), cmsCloseProfile};
}

cmsUInt32Number layout_of(const ImageView& pixels) {
  const bool grey = pixels.channels() < 3;
  return static_cast<cmsUInt32Number>(
      COLORSPACE_SH(grey ? PT_GRAY : PT_RGB) | CHANNELS_SH(grey ? 1 : 3) |
      EXTRA_SH(1 - pixels.channels() % 2) | BYTES_SH(size_of(pixels.type())));
}

// False if the profile is damaged or for other channels. Alpha in `target` is left as it is.
bool transform(ByteSpan bytes, cmsUInt32Number layout, const ImageView& source,
               const ImageView& target) {
  const Profile profile = open_profile(bytes);
  if (!profile) return false;
  const Profile srgb = srgb_profile(target.channels() < 3);
  const Transform to_srgb(cmsCreateTransform(profile.get(), layout, srgb.get(), layout_of(target),
                                             INTENT_PERCEPTUAL, 0),
                          cmsDeleteTransform);
  for (int y = 0; to_srgb && y < source.height(); ++y) {
    detail::allow_interrupt();
    cmsDoTransform(to_srgb.get(), row_of(source, y), row_of(target, y),
                   static_cast<cmsUInt32Number>(source.width()));
  }
  return to_srgb != nullptr;
}

}  // namespace

bool profile_suits(ByteSpan profile, int channels) {
  const Profile opened = open_profile(profile);
  return opened &&
         cmsGetColorSpace(opened.get()) == (channels < 3 ? cmsSigGrayData : cmsSigRgbData);
}

void convert_to_srgb(ByteSpan profile, const ImageView& pixels) {
  if (transform(profile, layout_of(pixels), pixels, pixels)) return;
  detail::fail(ErrorCode::file, "its colour profile is damaged; read it with color='keep'");
}

void inks_to_srgb(ByteSpan profile, const ImageView& inks, const ImageView& rgb) {
  if (transform(profile, TYPE_CMYK_8_REV, inks, rgb)) return;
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
