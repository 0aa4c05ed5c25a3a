// What JPEG has beyond a FileFormat: the pieces that the GPU's codec needs.
#pragma once

#include "engines/jpeg/job.hpp"
#include "io/formats.hpp"

namespace subtexel::io {

/// The bytes of a picture's file up to and including the scan's header. This reads no pixel.
Bytes jpeg_head(const Picture& picture);

/// The sampling factors, quantisation tables and Huffman tables that libjpeg uses for these
/// options.
detail::jpeg::Header jpeg_coding(int channels, int quality, Subsampling subsampling);

/// Returns the parsed header if a GPU can decode the file, and otherwise nullopt.
std::optional<detail::jpeg::Header> baseline_header(ByteSpan file);

}  // namespace subtexel::io
