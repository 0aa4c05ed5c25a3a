// EXIF data is a TIFF without pixels, so a TIFF image holds its tags among its own.
#pragma once

#include "io/bytes.hpp"

namespace subtexel::io {

/// Builds EXIF data from the descriptive tags of the image whose directory lies at the offset
/// `directory`. The result is empty if it has none.
Bytes exif_of_tiff(ByteSpan file, std::uint64_t directory);

/// Merges the descriptive tags of `exif` into the directory of `file`. That must be its only
/// directory and lie at its end, as libtiff writes it. Both must have the same byte order.
void add_exif_to_tiff(ByteSpan exif, Bytes& file);

}  // namespace subtexel::io
