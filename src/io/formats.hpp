// What a file format supplies. Its errors give the cause; callers add the file's name.
#pragma once

#include <functional>
#include <set>

#include <fmt/format.h>

#include "io/bytes.hpp"
#include "subtexel/io.hpp"

namespace subtexel::io {

/// What a decoder finds in front of the pixels. The shape and the resolution are as stored.
struct FileHeader : Metadata {
  explicit FileHeader(Shape stored, Type element = Type::uint8)
      : Metadata{.shape = stored, .type = element}, bits(8 * size_of(element)) {}

  int bits;  ///< The bits of one sample in the file.
  /// The decoder can divide the sides by any power of two up to this.
  int most_reduction = 1;
  bool ignores_exif_orientation = false;
  /// The file is a JPEG of a kind that a GPU decodes.
  bool decodes_on_gpu = false;
  /// Names what the file has and a copy of its pixels will lack, such as "georeferencing".
  std::set<std::string_view> losses;
  /// Names the kinds of metadata that the file has and Metadata has no field for.
  std::set<std::string_view> unread_metadata;
};

/// A decoder calls this with the file's header, and gets packed pixels to decode into, or nullopt
/// if only the header is wanted.
///
/// The pixels start undefined, so a decoder must write every one of them or throw. Before its codec
/// library writes, the decoder checks that the library's output has the shape of the pixels. It
/// treats the library's warnings about pixel data as errors.
using Destination = std::function<std::optional<ImageView>(FileHeader header)>;

struct DecodeOptions {
  int page = 0;
  bool wants_indices = false;
  /// If set, the destination's pixels are already initialised, and the decoder goes on as far as it
  /// can before it throws Damage.
  bool recovers = false;
  /// Returns the part of the stored image that is needed, and is called only after the Destination.
  /// The decoder may leave the pixels outside that part undefined, and may miss damage below it.
  std::function<Rect()> region = {};
};

/// The file is cut short or damaged, as opposed to too large or of a kind that is not read.
struct Damage : Error {
  template <class... Args>
  explicit Damage(fmt::format_string<Args...> message, Args&&... args)
      : Error(ErrorCode::file, fmt::format(message, std::forward<Args>(args)...)) {}
};

/// Collects the damage that is found by a decoder which can go on after it.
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

/// What an encoder gets: packed pixels and metadata that are within its format's Capacity.
struct Picture {
  ImageView pixels;
  int quality;
  Subsampling subsampling;
  Metadata metadata;
};

/// What a format that we write has room for.
struct Capacity {
  /// An image of any other type is converted to the last of these.
  std::span<const Type> types = {};
  int bits = 0;  ///< The most bits that a sample can have.
  int side = kMaxSide;
  bool alpha = false;
  bool grey = true;
  /// Whether it holds a no-data value, and bands that are neither colour nor alpha.
  bool bands = false;
  enum class Palettes { none, opaque, with_alpha } palettes = Palettes::none;
  bool metadata = true;  ///< Whether it holds an ICC profile, and EXIF and XMP data.
  std::size_t exif_bytes = SIZE_MAX;
  std::size_t xmp_bytes = SIZE_MAX;
  /// The highest resolution that it can state outside the EXIF data.
  double dots_per_inch = 0;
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

/// Each of these three throws Error if no format matches. The last two return only writable
/// formats.
const FileFormat& format_with_content(ByteSpan head);
const FileFormat& format_with_extension(const std::filesystem::path& path);
const FileFormat& format_named(std::string_view name_or_extension);

/// The file's own format if that can be written. Otherwise it is JPEG for HEIC, and PNG for the
/// rest.
const FileFormat& writable_for(ByteSpan head);

/// These two also recognise image formats that cannot be read.
bool has_image_extension(const std::filesystem::path& path);
bool looks_like_an_image(ByteSpan head);

/// Throws Error unless the file has that page.
void check_page(int page, int pages);

/// Throws Error unless the sides are 1 to kMaxSide.
Shape checked_shape(std::int64_t width, std::int64_t height, int channels);

/// Throws Error unless what a codec's library is about to write has the shape of its buffer.
void check_decoded_shape(Shape decoded, Shape buffer);

/// Whether the type is uint8 or uint16, whose levels run from 0 for black to the maximum for white.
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
