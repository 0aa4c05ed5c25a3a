// Owners of Little CMS's objects, and the steps that profile.cpp and color_tags.cpp share.
#pragma once

#include <array>
#include <memory>

#include <lcms2.h>

#include "io/bytes.hpp"

namespace subtexel::io {

template <auto Free>
struct Releasing {
  void operator()(auto* object) const { Free(object); }
};

using Profile = std::unique_ptr<void, Releasing<cmsCloseProfile>>;
using ToneCurve = std::unique_ptr<cmsToneCurve, Releasing<cmsFreeToneCurve>>;
using Transform = std::unique_ptr<void, Releasing<cmsDeleteTransform>>;

/// The CIE x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;
inline constexpr Chromaticities kSrgbChromaticities{0.3127, 0.3290, 0.64, 0.33,
                                                    0.30,   0.60,   0.15, 0.06};

/// Returns null if the bytes are not an ICC profile.
Profile open_profile(ByteSpan bytes);

ToneCurve srgb_curve();

/// Makes a grey profile for 1 or 2 channels, and otherwise an RGB one. Returns null if the
/// chromaticities are degenerate.
Profile make_profile(int channels, const Chromaticities& colours, const ToneCurve& curve);

/// Serialises the profile with a fixed creation date, so that the bytes are reproducible.
Bytes saved(const Profile& profile, const char* description);

}  // namespace subtexel::io
