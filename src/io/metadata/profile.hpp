// ICC profiles. `channels` of 1 or 2 mean grey, and 3 or 4 mean RGB.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Whether the profile's colour space differs from that of `channels`.
bool is_for_other_channels(ByteSpan profile, int channels);

/// Returns the profile itself if it suits `channels`. Otherwise it turns a grey profile into an RGB
/// one, or the reverse, under which greys look the same. The bytes are empty if sRGB would do.
/// Returns nullopt if the profile is damaged or neither grey nor RGB.
std::optional<Bytes> profile_for(ByteSpan profile, int channels);

/// Whether converting from this valid grey or RGB profile to sRGB moves none of a grid of test
/// colours by more than 2 levels of 255.
bool is_like_srgb(ByteSpan profile);

/// Converts packed 8- or 16-bit pixels in place. Grey gets sRGB's curve.
void convert_to_srgb(ByteSpan profile, const ImageView& pixels);

/// Converts packed 8-bit CMYK, in which 255 means no ink. Without a usable profile, the stored
/// values give R = C K / 255, G = M K / 255 and B = Y K / 255.
void inks_to_srgb(ByteSpan profile, const ImageView& inks, const ImageView& rgb);

/// Converts packed 16-bit Lab in ICC's encoding, which stores a and b as 257 * (value + 128).
void lab_to_srgb(const ImageView& lab, const ImageView& rgb);

}  // namespace subtexel::io
