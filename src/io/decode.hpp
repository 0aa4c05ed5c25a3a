// One file through its format's decoder, whose header is completed on the way.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

/// The header that `destination` sees has one description of the colours, the orientation and the
/// resolution, whichever of their several places the file used.
void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination);

/// Decodes no pixels. The shape and the resolution are upright.
FileHeader describe(ByteSpan file, const MetadataOptions& options);

}  // namespace subtexel::io
