// What a TIFF's directories hold beside the description of their pixels.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// The offsets of the directories that are neither a preview nor a mask. Throws Error if the file
/// has its real image elsewhere, as a camera's raw file does.
std::vector<std::uint64_t> tiff_pages(ByteSpan file);

/// Fills in the EXIF and XMP data and the no-data value, and notes what else the directory has.
void read_tiff_metadata(ByteSpan file, std::uint64_t directory, FileHeader& header);

}  // namespace subtexel::io
