// ICC profiles. `channels` of 1 or 2 mean grey, and 3 or 4 mean RGB.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Whether the profile names another kind of colour than the channels have.
bool is_for_other_channels(ByteSpan profile, int channels);

/// The profile itself, or one that gives its greys the same look in the other kind of channels.
/// That is empty if sRGB would do. Nothing, if the profile is damaged or neither grey nor RGB.
std::optional<Bytes> profile_for(ByteSpan profile, int channels);

/// Whether applying a sound grey or RGB profile moves no colour by more than 2 levels of 255.
bool is_like_srgb(ByteSpan profile);

/// Converts packed 8- or 16-bit pixels in place. Grey gets sRGB's curve.
void convert_to_srgb(ByteSpan profile, const ImageView& pixels);

/// Converts packed 8-bit inks, where 255 is none. Without a usable profile they are taken as ideal.
void inks_to_srgb(ByteSpan profile, const ImageView& inks, const ImageView& rgb);

/// Converts packed 16-bit Lab in ICC's encoding, where a and b are 257 times their value plus 128.
void lab_to_srgb(const ImageView& lab, const ImageView& rgb);

}  // namespace subtexel::io
