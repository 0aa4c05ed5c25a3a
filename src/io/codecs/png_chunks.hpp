// Reads and writes a PNG's chunks other than its pixels. libpng cannot be used for this: it has no
// APNG support, and some versions drop or refuse profiles and metadata that every viewer accepts.
#pragma once

#include "io/formats.hpp"

namespace subtexel::io {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

struct PngChunk {
  std::string_view name;
  ByteSpan data;   ///< In a truncated file, the last chunk has less data than its length states.
  ByteSpan whole;  ///< from its length to its checksum
};

std::vector<PngChunk> chunks_of_png(ByteSpan file);
void append_png_chunk(Bytes& file, std::string_view name, ByteSpan data);

/// Fills in the profile, the EXIF and XMP data and the resolution, wherever the chunks stand.
void read_png_metadata(std::span<const PngChunk> chunks, FileHeader& header);

/// The chunks for the profile, the EXIF and XMP data and the resolution. They must precede PLTE.
Bytes png_metadata(const Metadata& metadata);

}  // namespace subtexel::io
