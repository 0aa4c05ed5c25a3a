#include "io/metadata/lcms.hpp"

#include <new>

namespace subtexel::io {

Profile open_profile(ByteSpan bytes) {
  const auto size = static_cast<cmsUInt32Number>(bytes.size());
  return Profile(size == 0 ? nullptr : cmsOpenProfileFromMem(bytes.data(), size));
}

ToneCurve srgb_curve() {
  // Little CMS's parametric curve of type 4 is (a x + b)^gamma for x >= d, and c x below. The
  // parameters are gamma, a, b, c and d.
  constexpr std::array kCurve{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  return ToneCurve(cmsBuildParametricToneCurve(nullptr, 4, kCurve.data()));
}

Profile make_profile(int channels, const Chromaticities& colours, const ToneCurve& curve) {
  if (!curve) throw std::bad_alloc();
  if (channels < 3) return Profile(cmsCreateGrayProfile(cmsD50_xyY(), curve.get()));
  const auto point = [&](std::size_t index) {
    return cmsCIExyY{colours.at(2 * index), colours.at(2 * index + 1), 1};
  };
  const cmsCIExyY white = point(0);
  const cmsCIExyYTRIPLE primaries{point(1), point(2), point(3)};
  cmsToneCurve* const curves[] = {curve.get(), curve.get(), curve.get()};
  return Profile(cmsCreateRGBProfile(&white, &primaries, curves));
}

Bytes saved(const Profile& profile, const char* description) {
  const std::unique_ptr<cmsMLU, Releasing<cmsMLUfree>> text(cmsMLUalloc(nullptr, 1));
  cmsUInt32Number size = 0;
  if (!profile || !text || cmsMLUsetASCII(text.get(), "en", "US", description) == 0 ||
      cmsWriteTag(profile.get(), cmsSigProfileDescriptionTag, text.get()) == 0 ||
      cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) {
    throw std::bad_alloc();
  }
  Bytes bytes(size);
  if (cmsSaveProfileToMem(profile.get(), bytes.data(), &size) == 0) throw std::bad_alloc();
  // The header has the year, month, day, hour, minute and second of its making from byte 24 on.
  Bytes date;
  for (const unsigned field : {2000U, 1U, 1U, 0U, 0U, 0U}) append_big_endian(date, field, 2);
  std::ranges::copy(date, bytes.begin() + 24);
  return bytes;
}

}  // namespace subtexel::io
