// EXIF data is a TIFF without pixels, so a TIFF image holds its tags among its own.
#pragma once

#include "io/bytes.hpp"

namespace subtexel::io {

/// Empty if the image whose directory lies at that offset has no such tags.
Bytes exif_of_tiff(ByteSpan file, std::uint64_t directory);

/// `file` is as libtiff writes it, ending in its one directory, and has the byte order of `exif`.
void add_exif_to_tiff(ByteSpan exif, Bytes& file);

}  // namespace subtexel::io
