// A TIFF in memory, open in libtiff.
#pragma once

#include <cstdarg>
#include <cstdlib>
#include <memory>
#include <string>

#include <tiffio.h>

#include "io/formats.hpp"

namespace subtexel::io {

class TiffFile {
 public:
  /// Opens `content` to read the image whose directory lies at the offset `directory`.
  TiffFile(ByteSpan content, std::uint64_t directory, bool recovers);
  /// Opens `content` for writing. `big` chooses BigTIFF, which files of more than 4 GiB need.
  TiffFile(Bytes& content, bool big, bool big_endian);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  /// Unless `succeeded`, throws Error with libtiff's first complaint.
  void require(bool succeeded) const;

  /// Runs `decode`, which returns whether libtiff succeeded. Reports damage if it failed, or if
  /// libtiff gave an error or a warning meanwhile. Warnings count because the fax and JPEG codecs
  /// give no error when they skip or make up pixels.
  template <class Decode>
  void require_clean(const Decode& decode) const {
    complaint_.clear();
    is_decoding_ = true;
    const bool succeeded = decode();
    is_decoding_ = false;
    if (!succeeded || !complaint_.empty()) damage_.add(complaint());
  }

  [[nodiscard]] DamageReports& damage() const { return damage_; }

  /// Chooses libtiff's Deflate decoder: zlib if padding is expected or the file is being recovered,
  /// and otherwise the faster libdeflate. Some writers pad the last strip to the height of the
  /// others, and libdeflate then leaves the end of the buffer unwritten but reports success.
  void expect_padding(bool expected) const;

  /// A tag's value, its default, or 0.
  template <class T = std::uint16_t>
  [[nodiscard]] T field(ttag_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

 private:
  void open(const char* mode);
  [[nodiscard]] Damage complaint() const;
  void note(const char* format, va_list values) const;

  ByteSpan content_;
  Bytes* written_ = nullptr;
  std::uint64_t position_ = 0;
  mutable DamageReports damage_{false};
  // These are mutable because libtiff's error and warning handlers also run for a const TiffFile.
  mutable std::string complaint_;
  mutable bool is_decoding_ = false;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// A buffer for libtiff to decode into. It holds zeros, so no codec can pass on what the memory
/// held before, and its pages cost nothing until they are written, however much a header claims.
using ZeroedBytes = std::unique_ptr<std::uint8_t, decltype(&std::free)>;
ZeroedBytes zeroed_bytes(std::size_t size);

/// Reads the image's samples into the packed `target`. Unsigned integers with fewer bits than its
/// type are scaled to that type's range, unless they are palette indices.
void read_tiff_samples(const TiffFile& file, const ImageView& target, bool are_indices);

Bytes encode_tiff(const Picture& picture);

/// GDAL's tag for the no-data value, which it stores as text.
inline constexpr ttag_t kNoDataTag = 42113;

}  // namespace subtexel::io
