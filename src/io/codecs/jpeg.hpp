// What JPEG has beyond a FileFormat: the pieces that the GPU's codec needs.
#pragma once

#include "engines/jpeg/job.hpp"
#include "io/formats.hpp"

namespace subtexel::io {

/// All of a picture's file that comes before its scan. This reads no pixel.
Bytes jpeg_head(const Picture& picture);

/// The components and tables that libjpeg gives such a picture.
detail::jpeg::Header jpeg_coding(int channels, int quality, Subsampling subsampling);

/// Empty unless a GPU can decode the file.
std::optional<detail::jpeg::Header> baseline_header(ByteSpan file);

}  // namespace subtexel::io
