#include "io/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

#include "core/fail.hpp"

namespace subtexel::io {

TiffFile::TiffFile(ByteSpan content) : content_(content) { open("rm"); }

TiffFile::TiffFile(Bytes& content, bool big, bool big_endian) : written_(&content) {
  open(fmt::format("w{}{}", big_endian ? "b" : "l", big ? "8" : "").c_str());
}

void TiffFile::require(bool succeeded) const {
  if (succeeded) return;
  if (written_ != nullptr)
    detail::fail(ErrorCode::file, "it cannot be stored as TIFF ({})", complaint_);
  detail::fail(ErrorCode::file, "the TIFF data is damaged, cut short or of an unknown kind ({})",
               complaint_);
}

void TiffFile::open(const char* mode) {
  const auto read = [](thandle_t handle, void* target, tmsize_t size) {
    auto& self = *static_cast<TiffFile*>(handle);
    const ByteSpan rest = self.content_.subspan(std::min(self.position_, self.content_.size()));
    const std::size_t count = std::min(static_cast<std::size_t>(size), rest.size());
    std::copy_n(rest.begin(), count, static_cast<std::byte*>(target));
    self.position_ += count;
    return static_cast<tmsize_t>(count);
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
  const auto complain = [](TIFF*, void* complaint, const char*, const char* format,
                           va_list values) {
    std::array<char, 160> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    auto& first = *static_cast<std::string*>(complaint);
    if (first.empty()) first = text.data();
    return 1;
  };
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), complain, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
      options.get()));
  require(tiff_ != nullptr);
  complaint_.clear();
}

}  // namespace subtexel::io
