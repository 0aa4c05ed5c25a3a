#include "io/codecs/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <utility>

#include "base/fail.hpp"

namespace subtexel::io {
namespace {

// The beginnings of libtiff's messages about files that are old or unusual, but decode completely.
// Do not add any of libjpeg's messages: it reports only the first warning of a strip, so ignoring
// that one would hide any damage after it.
constexpr std::string_view kHarmlessRemarks[] = {
    "Assuming 8-bit colormap",
    "Deprecated and troublesome old-style JPEG",
    "JPEG strip size exceeds expected dimensions",
    "Old-style LZW codes",
    "Subsampling inside JPEG data",
    "Subsampling tag",
    "The JPEG strip/tile is encoded with progressive mode",
    "Too large strip byte count",
    "Too large tile byte count",
};

}  // namespace

ZeroedBytes zeroed_bytes(std::size_t size) {
  ZeroedBytes bytes(static_cast<std::uint8_t*>(std::calloc(size, 1)), std::free);
  if (!bytes) throw std::bad_alloc();
  return bytes;
}

TiffFile::TiffFile(ByteSpan content, std::uint64_t directory, bool recovers)
    : content_(content), damage_(recovers) {
  open("rm");
  if (directory != TIFFCurrentDirOffset(get())) require(TIFFSetSubDirectory(get(), directory) != 0);
}

TiffFile::TiffFile(Bytes& content, bool big, bool big_endian) : written_(&content) {
  open(fmt::format("w{}{}", big_endian ? "b" : "l", big ? "8" : "").c_str());
}

void TiffFile::require(bool succeeded) const {
  if (succeeded) return;
  if (written_ != nullptr)
    detail::fail(ErrorCode::file, "it cannot be stored as TIFF ({})", complaint_);
  throw complaint();
}

Damage TiffFile::complaint() const {
  return Damage("the TIFF data is damaged, cut short or of an unknown kind ({})", complaint_);
}

void TiffFile::expect_padding(bool expected) const {
  const int compression = field(TIFFTAG_COMPRESSION);
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) return;
  // The result is ignored, since the call fails in a libtiff without libdeflate, which uses zlib
  // anyway. Recovery needs zlib, because only zlib keeps what it has decoded before an error.
  TIFFSetField(
      get(), TIFFTAG_DEFLATE_SUBCODEC,
      expected || damage_.recovers() ? DEFLATE_SUBCODEC_ZLIB : DEFLATE_SUBCODEC_LIBDEFLATE);
}

void TiffFile::note(const char* format, va_list values) const {
  const auto begins = [&](std::string_view start) {
    return std::string_view(format).starts_with(start);
  };
  if (!complaint_.empty() || std::ranges::any_of(kHarmlessRemarks, begins)) return;
  std::array<char, 160> text{};
  std::vsnprintf(text.data(), text.size(), format, values);
  complaint_ = text.data();
}

void TiffFile::open(const char* mode) {
  const auto read = [](thandle_t handle, void* target, tmsize_t size) {
    auto& self = *static_cast<TiffFile*>(handle);
    const ByteSpan rest = self.content_.subspan(std::min(self.position_, self.content_.size()));
    const std::size_t count = std::min(static_cast<std::size_t>(size), rest.size());
    std::copy_n(rest.begin(), count, static_cast<std::byte*>(target));
    self.position_ += count;
    if (!self.damage_.recovers() || !self.is_decoding_ || count == 0 || std::cmp_equal(count, size))
      return static_cast<tmsize_t>(count);
    // libtiff decodes nothing of a strip after a short read, so pad the read with zeros.
    std::fill_n(static_cast<std::byte*>(target) + count, static_cast<std::size_t>(size) - count,
                std::byte{0});
    self.complaint_ = "a strip or tile runs past its end";
    return size;
  };
  const auto write = [](thandle_t handle, void* source, tmsize_t size) {
    auto& self = *static_cast<TiffFile*>(handle);
    const auto count = static_cast<std::size_t>(size);
    self.written_->resize(std::max(self.written_->size(), self.position_ + count));
    std::memcpy(self.written_->data() + self.position_, source, count);
    self.position_ += count;
    self.content_ = *self.written_;
    return size;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) {
    auto& self = *static_cast<TiffFile*>(handle);
    return self.position_ =
               offset +
               (from == SEEK_CUR ? self.position_ : (from == SEEK_END ? self.content_.size() : 0));
  };
  const auto size = [](thandle_t handle) -> toff_t {
    return static_cast<TiffFile*>(handle)->content_.size();
  };
  const auto on_error = [](TIFF*, void* self, const char*, const char* format, va_list values) {
    static_cast<TiffFile*>(self)->note(format, values);
    return 1;
  };
  // Only warnings during decoding count. The others are about tags, and sound files cause many.
  const auto on_warning = [](TIFF*, void* handle, const char*, const char* format, va_list values) {
    const auto& self = *static_cast<TiffFile*>(handle);
    if (self.is_decoding_) self.note(format, values);
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
      options.get()));
  require(tiff_ != nullptr);
  complaint_.clear();
}

}  // namespace subtexel::io
