// The chunks of a PNG that are not its pixels. libpng knows no animation and, by its version, drops
// or refuses profiles and metadata that every viewer accepts.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

struct PngChunk {
  std::string_view name;
  ByteSpan data;   ///< The file's last chunk may lack some.
  ByteSpan whole;  ///< from its length to its checksum
};

std::vector<PngChunk> chunks_of_png(ByteSpan file);
void append_png_chunk(Bytes& file, std::string_view name, ByteSpan data);

/// Fills in the profile, the EXIF and XMP data and the resolution, wherever the chunks stand.
void read_png_metadata(std::span<const PngChunk> chunks, FileHeader& header);

/// The chunks that hold those, for a place before the palette.
Bytes png_metadata(const Metadata& metadata);

}  // namespace subtexel::io
