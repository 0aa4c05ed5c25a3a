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
  std::optional<Resolution> resolution = std::nullopt;  ///< as stored
  bool is_adobe_rgb = false;
};

ExifFacts facts_in(ByteSpan exif);

/// Empty unless both are above 0 and below 2^32. `per_inch` is how many of their unit an inch has.
std::optional<Resolution> resolution_from(double across, double down, double per_inch = 1);
/// PNG and BMP count whole dots in a metre, and so hold 300 dots per inch as 299.9994.
std::optional<Resolution> resolution_from_metres(std::uint64_t across, std::uint64_t down);
inline constexpr double kMetresInAnInch = 0.0254;

/// The data for an upright picture of `shape`, without the old picture's thumbnail. All else keeps
/// its offset, on which many makers' notes depend. `is_srgb` takes back a mark for Adobe RGB.
Bytes exif_for(ByteSpan exif, Shape shape, bool is_srgb);

/// `exif` may be empty.
Bytes with_resolution(ByteSpan exif, Resolution resolution);

/// Leaves out the longest tags until the rest fits, with a warning that names them.
Bytes shortened(ByteSpan exif, std::size_t most_bytes);

}  // namespace subtexel::io
