// Converts between a file's channels and element type and those that the caller uses.
#pragma once

#include "io/formats.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::io {

/// Converts grey, grey and alpha, RGB or RGBA to `format`. Without a format, the image may have any
/// channels, and keeps them. The full range of the source's type is mapped onto the target's.
void convert_channels(Context& context, const ImageView& source, const ImageView& target,
                      std::optional<Format> format = std::nullopt);

/// The same for host images, on the calling thread.
void convert_channels(const ImageView& source, const ImageView& target,
                      std::optional<Format> format = std::nullopt);

/// A packed copy of a host image, converted to `type`.
Image converted(const ImageView& source, Type type);

/// The number of leading channels to keep where extra bands cannot be kept. That is the colours and
/// any alpha, but a grey image with two or more extra bands keeps three channels, which are shown
/// as RGB.
int shown_channels(int channels, int extra_bands);

/// The ReadOptions::target that gives the channels which shown_channels() counts.
Format format_without_bands(const Metadata& header);

/// Warns if `image` has values that lie outside the range which is mapped onto `target`.
void warn_of_clipping(Context& context, const ImageView& image, Type target);
void warn_of_clipping(const ImageView& host_image, Type target);

/// 4 if any of the colours is not opaque, and otherwise 3.
int channels_for(std::span<const PaletteColor> palette);

/// What a format must hold to keep the palette.
Capacity::Palettes room_for(std::span<const PaletteColor> palette);

/// Stores the first `channels` bytes of `colour`, which are 1, 3 or 4. The cases are spelled out
/// because a copy of variable length would cost a function call for each pixel.
inline void put_colour(PaletteColor colour, int channels, unsigned char* pixel) {
  pixel[0] = colour[0];
  if (channels >= 3) std::copy_n(&colour[1], 2, pixel + 1);
  if (channels == 4) pixel[3] = colour[3];
}

/// Replaces each index with its colour. `indices` is uint8 or uint16, and `colors` is uint8 with 3
/// or 4 channels. An index past the end of the palette gives opaque black.
void look_up(std::span<const PaletteColor> palette, const ImageView& indices,
             const ImageView& colors);

}  // namespace subtexel::io
