// ICC profiles.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Whether `profile` is for grey (1 or 2 channels) or RGB (3 or 4), as the image is.
bool profile_suits(ByteSpan profile, int channels);

/// Converts packed 8- or 16-bit pixels in place. Grey gets sRGB's curve.
void convert_to_srgb(ByteSpan profile, const ImageView& pixels);

/// Converts packed 8-bit inks, where 255 is none. Without a usable profile they are taken as ideal.
void inks_to_srgb(ByteSpan profile, const ImageView& inks, const ImageView& rgb);

}  // namespace subtexel::io
