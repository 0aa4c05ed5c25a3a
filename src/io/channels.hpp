// From the channels and the type that a file has to those that are asked for, and back.
#pragma once

#include "io/formats.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::io {

/// From grey, grey and alpha, RGB or RGBA to `format`, or without one from any channels to the
/// same. The full range of the source's type is mapped onto the target's.
void convert_channels(Context& context, const ImageView& source, const ImageView& target,
                      std::optional<Format> format = std::nullopt);

/// The same for host images, on the calling thread.
void convert_channels(const ImageView& source, const ImageView& target,
                      std::optional<Format> format = std::nullopt);

/// A packed copy of a host image.
Image converted(const ImageView& source, Type type);

/// How many of the first channels make a picture where there is no room for extra bands. Three or
/// more bands without a colour among them are shown as RGB.
int shown_channels(int channels, int extra_bands);

/// The ReadOptions::target that gives those channels.
Format format_without_bands(const Metadata& header);

/// Warns if `image` has values that lie outside the range which is mapped onto `target`.
void warn_of_clipping(Context& context, const ImageView& image, Type target);
void warn_of_clipping(const ImageView& host_image, Type target);

/// 4 if any of the colours is not opaque, and otherwise 3.
int channels_for(std::span<const PaletteColor> palette);

/// What a format must hold to keep the palette.
Capacity::Palettes room_for(std::span<const PaletteColor> palette);

/// Stores the first 1, 3 or 4 bytes. A copy of any length would be a call for each pixel.
inline void put_colour(PaletteColor colour, int channels, unsigned char* pixel) {
  pixel[0] = colour[0];
  if (channels >= 3) std::copy_n(&colour[1], 2, pixel + 1);
  if (channels == 4) pixel[3] = colour[3];
}

/// `indices` has 8 or 16 bits, and `colors` 3 or 4 bytes. An index past the palette gives black.
void look_up(std::span<const PaletteColor> palette, const ImageView& indices,
             const ImageView& colors);

}  // namespace subtexel::io
