// What a file format supplies. Its errors give the cause; callers add the file's name.
#pragma once

#include <functional>

#include "subtexel/io.hpp"

namespace subtexel::io {

using Bytes = std::vector<std::byte>;
using ByteSpan = std::span<const std::byte>;

/// For a file that can only be decoded at its full size.
inline constexpr int kNoReduction = 1;

/// Sees the file's header, with the stored shape, and gives packed pixels to decode into, or
/// nothing to stop there. Their sides may be divided by a power of two up to `most_reduction`.
///
/// The pixels start undefined, so a decoder writes every one of them or throws. It compares the
/// size that its library will write with theirs first, and takes a warning about them as an error.
using Destination = std::function<std::optional<ImageView>(Metadata header, int most_reduction)>;

/// Packed pixels of a type, and with channels, that the format holds.
struct Picture {
  ImageView pixels;
  int quality;
  Subsampling subsampling;
  ByteSpan icc_profile;
  ByteSpan exif;
};

struct FileFormat {
  std::string_view name;
  std::span<const std::string_view> signatures;
  std::span<const std::string_view> extensions;
  std::span<const Type> types;  ///< any other is scaled to the last
  bool has_alpha;
  int max_side;
  void (*decode)(ByteSpan file, const Destination& destination);
  Bytes (*encode)(const Picture& picture);
};

extern const FileFormat kJpeg;
extern const FileFormat kPfm;
extern const FileFormat kPng;
extern const FileFormat kPnm;
extern const FileFormat kTiff;
extern const FileFormat kWebp;

/// Each throws Error if no format suits.
const FileFormat& format_with_content(ByteSpan file);
const FileFormat& format_with_extension(const std::filesystem::path& path);
const FileFormat& format_named(std::string_view name_or_extension);

/// Throws Error unless what a codec's library is about to write has the shape of its buffer.
void check_decoded_shape(Shape decoded, Shape buffer);

inline unsigned char* row_of(const ImageView& view, std::int64_t y) {
  return static_cast<unsigned char*>(view.data()) + y * view.strides().row;
}

inline Bytes bytes_from(const void* first, std::size_t size) {
  const auto* bytes = static_cast<const std::byte*>(first);
  return {bytes, bytes + size};
}

inline const unsigned char* c_bytes(ByteSpan bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

inline bool starts_with(ByteSpan bytes, std::string_view prefix) {
  return std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size())
      .starts_with(prefix);
}

}  // namespace subtexel::io
