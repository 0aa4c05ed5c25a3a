// Runs the decoder of a file's format, and completes the header that it finds.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// A file may state its colours, orientation and resolution in its own fields or in its EXIF data.
/// `destination` gets a header in which those have been merged into one value each.
void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination);

/// Reads only the header. Its shape and resolution are those of the upright image.
FileHeader describe(ByteSpan file, const MetadataOptions& options);

}  // namespace subtexel::io
