// EXIF data is a TIFF without pixels, so a TIFF image holds its tags among its own.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// Empty if the first image has no such tags. Damaged ones are left out.
Bytes exif_of_tiff(ByteSpan file);

/// `file` is as libtiff writes it, ending in its one directory, and has the byte order of `exif`.
void add_exif_to_tiff(ByteSpan exif, Bytes& file);

}  // namespace subtexel::io
