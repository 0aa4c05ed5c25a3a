#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// What precedes the TIFF header in a JPEG's APP1 segment.
inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

Bytes with_exif_prefix(ByteSpan exif);

/// 1 to 8; 1 where the data has no valid orientation.
int orientation_in(ByteSpan exif);

/// The data for an upright picture of `shape`, without the old picture's thumbnail.
Bytes exif_for(ByteSpan exif, Shape shape);

/// The stored pixels of a picture with that orientation, seen upright.
ImageView upright(const ImageView& stored, int orientation);
Shape upright(Shape stored, int orientation);

/// Where a part of the upright picture, which has `shape`, lies among the stored pixels.
Rect as_stored(Rect part, Shape shape, int orientation);

}  // namespace subtexel::io
