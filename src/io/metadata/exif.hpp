// EXIF data, from its TIFF header on.
#pragma once

#include "io/bytes.hpp"
#include "subtexel/io.hpp"

namespace subtexel::io {

/// What precedes the TIFF header in a JPEG. Some writers copy it into other formats.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

/// What the data says about the pixels.
struct ExifFacts {
  int orientation = 1;
  /// Its axes are those of the stored image.
  std::optional<Resolution> resolution = std::nullopt;
  bool is_adobe_rgb = false;
};

ExifFacts facts_in(ByteSpan exif);

/// Converts dots per unit to dots per inch, where an inch has `per_inch` units. Returns nullopt
/// unless both results are above 0 and below 2^32.
std::optional<Resolution> resolution_from(double across, double down, double per_inch = 1);
/// Converts whole dots per metre, as PNG and BMP store them. They hold 300 dots per inch as
/// 299.9994, so a result within one dot per metre of a whole number is rounded to it.
std::optional<Resolution> resolution_from_metres(std::uint64_t across, std::uint64_t down);
inline constexpr double kMetresInAnInch = 0.0254;

/// Updates the data for an upright picture of `shape`, and removes the old picture's thumbnail.
/// Everything else keeps its offset, on which many MakerNotes depend. With `is_srgb`, a mark for
/// Adobe RGB is changed to sRGB.
Bytes exif_for(ByteSpan exif, Shape shape, bool is_srgb);

/// Sets the resolution tags. If `exif` is empty, the result has only those.
Bytes with_resolution(ByteSpan exif, Resolution resolution);

/// Leaves out the longest tags until the rest fits, with a warning that names them.
Bytes shortened(ByteSpan exif, std::size_t most_bytes);

}  // namespace subtexel::io
