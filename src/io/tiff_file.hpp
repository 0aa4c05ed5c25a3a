// A TIFF in memory, open in libtiff.
#pragma once

#include <memory>
#include <string>

#include <tiffio.h>

#include "io/formats.hpp"

namespace subtexel::io {

class TiffFile {
 public:
  /// To read its first image.
  explicit TiffFile(ByteSpan content);
  /// To write; `big` is for more than 4 GiB.
  TiffFile(Bytes& content, bool big, bool big_endian);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  /// Throws Error with libtiff's first complaint.
  void require(bool succeeded) const;

  /// A tag's value, its default, or 0.
  template <class T = std::uint16_t>
  [[nodiscard]] T field(ttag_t tag) const {
    T value = 0;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

 private:
  void open(const char* mode);

  ByteSpan content_;
  Bytes* written_ = nullptr;
  std::uint64_t position_ = 0;
  std::string complaint_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// The first image's samples, as the elements of packed `target`. Integers of
/// another depth than the target's are scaled to its range, unless they are indices.
void read_tiff_samples(const TiffFile& file, const ImageView& target, bool are_indices);

}  // namespace subtexel::io
