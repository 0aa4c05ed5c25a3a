// PNG, through libpng. Its error callback throws, and the exception passes through its frames.
#include <algorithm>
#include <bit>
#include <cstring>

#include <png.h>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/formats.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

[[noreturn]] void fail_as_cut() { fail(ErrorCode::file, "the PNG data is cut short"); }

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void use_host_byte_order(png_structp png) {
  if (std::endian::native == std::endian::little) png_set_swap(png);
}

class Reader {
 public:
  explicit Reader(ByteSpan file)
      : unread_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info_(png_create_info_struct(png_)) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Metadata read_header() {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &unread_, take_bytes);
    png_set_user_limits(png_, kMaxSide, kMaxSide);
    // Old sRGB profiles that libpng calls incorrect are common, and still say what was meant.
    png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_read_info(png_, info_);
    const int kind = png_get_color_type(png_, info_);
    const bool has_alpha =
        (kind & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    const int colours = (kind & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    Metadata header{.shape = shape_with(colours + (has_alpha ? 1 : 0)),
                    .type = png_get_bit_depth(png_, info_) == 16 ? Type::uint16 : Type::uint8};
    png_charp name = nullptr;
    int compression = 0;
    png_bytep data = nullptr;
    png_uint_32 size = 0;
    if (png_get_iCCP(png_, info_, &name, &compression, &data, &size) != 0) {
      header.icc_profile = bytes_from(data, size);
    }
    if (png_get_eXIf_1(png_, info_, &size, &data) != 0) header.exif = bytes_from(data, size);
    return header;
  }

  void read_pixels(const ImageView& pixels) {
    png_set_expand(png_);
    use_host_byte_order(png_);
    const int passes = png_set_interlace_handling(png_);
    // This allocates two rows, and so comes after the limit on pixels.
    png_read_update_info(png_, info_);
    check_decoded_shape(shape_with(png_get_channels(png_, info_)), pixels.shape());
    if (png_get_bit_depth(png_, info_) != 8 * size_of(pixels.type()))
      throw_error(png_, "its depth");
    png_set_error_fn(png_, nullptr, throw_error, judge_pixel_warning);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < pixels.height(); ++y) {
        detail::allow_interrupt();
        png_read_row(png_, row_of(pixels, y), nullptr);
      }
    }
  }

 private:
  static void throw_error(png_structp /*png*/, png_const_charp message) {
    fail(ErrorCode::file, "the PNG data is damaged ({})", message);
  }

  // libpng only warns if the compressed stream or its checksum fails after the last row. Spare data
  // there harms no pixel.
  static void judge_pixel_warning(png_structp png, png_const_charp message) {
    const std::string_view text = message;
    if (text.ends_with("Too much image data") || text.ends_with("Extra compressed data")) return;
    throw_error(png, message);
  }

  [[nodiscard]] Shape shape_with(int channels) const {
    return {static_cast<int>(png_get_image_width(png_, info_)),
            static_cast<int>(png_get_image_height(png_, info_)), channels};
  }

  static void take_bytes(png_structp png, png_bytep target, std::size_t size) {
    ByteSpan& unread = *static_cast<ByteSpan*>(png_get_io_ptr(png));
    if (size > unread.size()) fail_as_cut();
    std::memcpy(target, unread.data(), size);
    unread = unread.subspan(size);
    // libpng reads the pixels in pieces, but allocates whatever length another chunk claims.
    const bool is_held_whole =
        (png_get_io_state(png) & PNG_IO_CHUNK_HDR) != 0 && std::memcmp(target + 4, "IDAT", 4) != 0;
    if (is_held_whole && png_get_uint_32(target) > unread.size()) fail_as_cut();
  }

  ByteSpan unread_;
  png_structp png_;
  png_infop info_;
};

class Writer {
 public:
  Writer()
      : png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info_(png_create_info_struct(png_)) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { png_destroy_write_struct(&png_, &info_); }

  Bytes write(const Picture& picture) {
    if (info_ == nullptr) throw std::bad_alloc();
    Bytes file;
    png_set_write_fn(png_, &file, append_bytes, [](png_structp) {});
    write_header(picture);
    use_host_byte_order(png_);
    for (int y = 0; y < picture.pixels.height(); ++y) {
      detail::allow_interrupt();
      png_write_row(png_, row_of(picture.pixels, y));
    }
    png_write_end(png_, nullptr);
    return file;
  }

 private:
  static void throw_error(png_structp /*png*/, png_const_charp message) {
    fail(ErrorCode::file, "it cannot be stored as PNG ({})", message);
  }

  static void append_bytes(png_structp png, png_bytep source, std::size_t size) {
    Bytes& file = *static_cast<Bytes*>(png_get_io_ptr(png));
    const ByteSpan bytes = std::as_bytes(std::span(source, size));
    file.insert(file.end(), bytes.begin(), bytes.end());
  }

  void write_header(const Picture& picture) {
    const Shape shape = picture.pixels.shape();
    png_set_user_limits(png_, kMaxSide, kMaxSide);
    png_set_option(png_, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_IHDR(png_, info_, static_cast<png_uint_32>(shape.width),
                 static_cast<png_uint_32>(shape.height), 8 * size_of(picture.pixels.type()),
                 (shape.channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) |
                     (shape.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0),
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (!picture.icc_profile.empty()) {
      png_set_iCCP(png_, info_, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                   c_bytes(picture.icc_profile),
                   static_cast<png_uint_32>(picture.icc_profile.size()));
    }
    if (!picture.exif.empty()) {
      png_set_eXIf_1(png_, info_, static_cast<png_uint_32>(picture.exif.size()),
                     const_cast<png_bytep>(c_bytes(picture.exif)));
    }
    png_write_info(png_, info_);
  }

  png_structp png_;
  png_infop info_;
};

void decode(ByteSpan file, const Destination& destination) {
  Reader reader(file);
  if (const auto pixels = destination(reader.read_header(), kNoReduction))
    reader.read_pixels(*pixels);
}

Bytes encode(const Picture& picture) { return Writer().write(picture); }

constexpr std::string_view kExtensions[] = {".png"};
constexpr std::string_view kSignatures[] = {"\x89PNG"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16};

}  // namespace

const FileFormat kPng{.name = "png",
                      .signatures = kSignatures,
                      .extensions = kExtensions,
                      .types = kTypes,
                      .has_alpha = true,
                      .max_side = kMaxSide,
                      .decode = decode,
                      .encode = encode};

}  // namespace subtexel::io
