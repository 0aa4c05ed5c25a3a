// What a file format supplies. Its errors give the cause; callers add the file's name.
#pragma once

#include <functional>
#include <set>

#include <fmt/core.h>

#include "io/bytes.hpp"
#include "subtexel/io.hpp"

namespace subtexel::io {

/// What a decoder finds in front of the pixels. The shape and the resolution are as stored.
struct FileHeader : Metadata {
  explicit FileHeader(Shape stored, Type element = Type::uint8)
      : Metadata{.shape = stored, .type = element}, bits(8 * size_of(element)) {}

  int bits;  ///< of a sample in the file
  /// The decoder can divide the sides by any power of two up to this.
  int most_reduction = 1;
  bool ignores_exif_orientation = false;
  /// What the file has and a copy of its pixels will lack, as in "georeferencing".
  std::set<std::string_view> losses;
  /// The same for kinds of metadata that Metadata has no place for.
  std::set<std::string_view> unread_metadata;
};

/// Sees the file's header, and gives packed pixels to decode into, or nothing to stop there.
///
/// The pixels start undefined, so a decoder writes every one of them or throws. It compares the
/// size that its library will write with theirs first, and takes a warning about them as an error.
using Destination = std::function<std::optional<ImageView>(FileHeader header)>;

struct DecodeOptions {
  int page = 0;
  bool wants_indices = false;
  /// The pixels start defined, and the decoder goes on as far as it can before it throws Damage.
  bool recovers = false;
  /// Is asked after the destination. The pixels outside it may stay undefined, and damage below it
  /// unseen.
  std::function<Rect()> region = {};
};

/// The file is cut short or damaged, as opposed to too large or of a kind that is not read.
struct Damage : Error {
  template <class... Args>
  explicit Damage(fmt::format_string<Args...> message, Args&&... args)
      : Error(ErrorCode::file, fmt::format(message, std::forward<Args>(args)...)) {}
};

/// For a decoder that can go on after damage.
class DamageReports {
 public:
  explicit DamageReports(bool recovers) : recovers_(recovers) {}

  [[nodiscard]] bool recovers() const { return recovers_; }

  /// Throws the damage, or if the file is being recovered, keeps the first for finish() to throw.
  void add(const Damage& damage) {
    if (!recovers_) throw Damage(damage);
    if (!first_) first_ = damage;
  }

  void finish() const {
    if (first_) throw Damage(*first_);
  }

 private:
  bool recovers_;
  std::optional<Damage> first_;
};

/// Packed pixels and their metadata, all of which the format holds.
struct Picture {
  ImageView pixels;
  int quality;
  Subsampling subsampling;
  Metadata metadata;
};

/// What a format that we write has room for.
struct Capacity {
  std::span<const Type> types = {};  ///< any other is scaled to the last
  int bits = 0;                      ///< of a sample, at most
  int side = kMaxSide;
  bool alpha = false;
  bool grey = true;
  bool bands = false;  ///< that are neither colour nor alpha, and a no-data value
  enum class Palettes { none, opaque, with_alpha } palettes = Palettes::none;
  bool metadata = true;  ///< a profile, and EXIF and XMP data
  std::size_t exif_bytes = SIZE_MAX;
  std::size_t xmp_bytes = SIZE_MAX;
  double dots_per_inch = 0;  ///< at most, outside the EXIF data
};

struct FileFormat {
  std::string_view name;
  /// Looks at no more than kHeadBytes.
  bool (*recognises)(ByteSpan head);
  /// The first is the usual one.
  std::span<const std::string_view> extensions;
  void (*decode)(ByteSpan file, const DecodeOptions& options, const Destination& destination);
  Bytes (*encode)(const Picture& picture) = nullptr;  ///< null if the format is only read
  Capacity holds = {};
};

inline constexpr std::size_t kHeadBytes = 4096;
inline constexpr int kMostBands = 64;

extern const FileFormat kAvif;
extern const FileFormat kBmp;
extern const FileFormat kGif;
extern const FileFormat kHeic;
extern const FileFormat kJpeg;
extern const FileFormat kPfm;
extern const FileFormat kPng;
extern const FileFormat kPnm;
extern const FileFormat kTiff;
extern const FileFormat kWebp;

std::string in_small_letters(std::string text);

/// Each throws Error if no format suits. The last two give only formats that are written.
const FileFormat& format_with_content(ByteSpan head);
const FileFormat& format_with_extension(const std::filesystem::path& path);
const FileFormat& format_named(std::string_view name_or_extension);

/// A file's own format if that is written, and otherwise the nearest one that is.
const FileFormat& writable_for(ByteSpan head);

/// These two also know formats that cannot be read.
bool has_image_extension(const std::filesystem::path& path);
bool looks_like_an_image(ByteSpan head);

/// Throws Error unless the file has that page.
void check_page(int page, int pages);

/// Throws Error unless the sides are 1 to kMaxSide.
Shape checked_shape(std::int64_t width, std::int64_t height, int channels);

/// Throws Error unless what a codec's library is about to write has the shape of its buffer.
void check_decoded_shape(Shape decoded, Shape buffer);

/// The types of most files, whose levels run from 0 to white.
inline bool is_unsigned(Type type) { return type == Type::uint8 || type == Type::uint16; }

/// The channels of the colours that a profile describes: 1 or 2 for grey, and 3 or 4 for RGB.
inline int profile_channels(const Metadata& metadata) {
  return metadata.palette.empty() ? metadata.shape.channels - metadata.extra_bands : 3;
}

inline unsigned char* row_of(const ImageView& view, std::int64_t y) {
  return static_cast<unsigned char*>(view.data()) + y * view.strides().row;
}

template <class T>
std::span<T> elements_of(const ImageView& packed) {
  return {static_cast<T*>(packed.data()),
          static_cast<std::size_t>(packed.strides().row * packed.height()) / sizeof(T)};
}

}  // namespace subtexel::io
