// What a JPEG holds beside its pixels and its profile.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

inline constexpr std::string_view kXmpPrefix{"http://ns.adobe.com/xap/1.0/\0", 29};

/// Fills in the EXIF and XMP data, and notes the other kinds of metadata.
void read_jpeg_metadata(ByteSpan file, FileHeader& header);

/// The JPEGs of a multi-picture (MPF) file, of which the first is the file itself. Previews are
/// skipped. So are the HDR gain maps and depth maps that phones add, which are noted in `header`.
std::vector<ByteSpan> jpeg_pages(ByteSpan file, FileHeader& header);

int count_jpeg_scans(ByteSpan file);

}  // namespace subtexel::io
