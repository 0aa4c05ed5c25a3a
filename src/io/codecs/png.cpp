// PNG, through libpng. Our error callback throws, and the exception unwinds through the library's
// stack frames.
#include <algorithm>
#include <bit>
#include <cstring>

#include <png.h>

#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/canvas.hpp"
#include "io/codecs/png_animation.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

[[noreturn]] void fail_as_cut() { throw Damage("the PNG data is cut short"); }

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

  FileHeader read_header(bool wants_indices) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &unread_, take_bytes);
    png_set_user_limits(png_, kMaxSide, kMaxSide);
    // With -1, libpng reads only the chunks that the pixels need.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    const int kind = png_get_color_type(png_, info_);
    const bool has_alpha =
        (kind & PNG_COLOR_MASK_ALPHA) != 0 || png_get_valid(png_, info_, PNG_INFO_tRNS) != 0;
    const int colours = (kind & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    gives_indices_ = wants_indices && kind == PNG_COLOR_TYPE_PALETTE;
    FileHeader header(shape_with(gives_indices_ ? 1 : colours + (has_alpha ? 1 : 0)),
                      png_get_bit_depth(png_, info_) == 16 ? Type::uint16 : Type::uint8);
    if (gives_indices_) header.palette = palette();
    return header;
  }

  void read_pixels(const ImageView& pixels, bool recovers) {
    gives_indices_ ? png_set_packing(png_) : png_set_expand(png_);
    if (recovers) png_set_compression_buffer_size(png_, kSmallestPiece);
    use_host_byte_order(png_);
    const int passes = png_set_interlace_handling(png_);
    // This allocates two rows, so it must not run before the size has been checked against
    // max_pixels.
    png_read_update_info(png_, info_);
    check_decoded_shape(shape_with(png_get_channels(png_, info_)), pixels.shape());
    if (png_get_bit_depth(png_, info_) != 8 * size_of(pixels.type()))
      throw_error(png_, "its depth");
    png_set_error_fn(png_, nullptr, throw_error, judge_pixel_warning);
    for (int pass = 0; pass < passes; ++pass) {
      for (int y = 0; y < pixels.height(); ++y) {
        detail::allow_interrupt();
        // As libpng's "display row", the last argument, a row gets whole blocks from the early
        // passes of an interlaced image. A file that is cut short then gives a coarse picture
        // without gaps.
        recovers ? png_read_row(png_, nullptr, row_of(pixels, y))
                 : png_read_row(png_, row_of(pixels, y), nullptr);
      }
    }
  }

 private:
  // libpng reads compressed data a buffer at a time, and decodes nothing of a buffer that it cannot
  // fill. A small buffer therefore recovers the most from a file that is cut short.
  static constexpr std::size_t kSmallestPiece = 16;

  static void throw_error(png_structp /*png*/, png_const_charp message) {
    throw Damage("the PNG data is damaged ({})", message);
  }

  [[nodiscard]] std::vector<PaletteColor> palette() const {
    png_colorp colours = nullptr;
    png_bytep alphas = nullptr;
    int count = 0;
    int with_alpha = 0;
    png_get_PLTE(png_, info_, &colours, &count);
    png_get_tRNS(png_, info_, &alphas, &with_alpha, nullptr);
    std::vector<PaletteColor> entries;
    for (int i = 0; i < count; ++i) {
      const auto [red, green, blue] = colours[i];
      entries.push_back({red, green, blue, i < with_alpha ? alphas[i] : png_byte{255}});
    }
    return entries;
  }

  // libpng gives only a warning if the zlib stream or its checksum fails after the last row, so
  // warnings count as damage here. The exception is surplus data, which changes no pixel.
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
  }

  ByteSpan unread_;
  bool gives_indices_ = false;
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
    write_header(picture, file);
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
    append(*static_cast<Bytes*>(png_get_io_ptr(png)), span_at(source, size));
  }

  void write_header(const Picture& picture, Bytes& file) {
    const Shape shape = picture.pixels.shape();
    const bool has_palette = !picture.metadata.palette.empty();
    const int plain_kind = (shape.channels >= 3 ? PNG_COLOR_MASK_COLOR : 0) |
                           (shape.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_user_limits(png_, kMaxSide, kMaxSide);
    png_set_IHDR(png_, info_, static_cast<png_uint_32>(shape.width),
                 static_cast<png_uint_32>(shape.height), 8 * size_of(picture.pixels.type()),
                 has_palette ? PNG_COLOR_TYPE_PALETTE : plain_kind, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (has_palette) set_palette(picture);
    png_write_info_before_PLTE(png_, info_);
    append(file, png_metadata(picture.metadata));
    png_write_info(png_, info_);
  }

  // PNG allows no index past the end of the palette, so the palette is padded with black up to the
  // image's largest index.
  void set_palette(const Picture& picture) {
    std::vector<PaletteColor> palette = picture.metadata.palette;
    for (int y = 0; y < picture.pixels.height(); ++y) {
      const unsigned char* row = row_of(picture.pixels, y);
      const std::size_t most = *std::max_element(row, row + picture.pixels.width());
      palette.resize(std::max(palette.size(), most + 1), {0, 0, 0, 255});
    }
    std::vector<png_color> colours;
    std::vector<png_byte> alphas;
    for (const auto& [red, green, blue, alpha] : palette) {
      colours.push_back({red, green, blue});
      alphas.push_back(alpha);
    }
    while (!alphas.empty() && alphas.back() == 255) alphas.pop_back();
    png_set_PLTE(png_, info_, colours.data(), static_cast<int>(colours.size()));
    if (!alphas.empty())
      png_set_tRNS(png_, info_, alphas.data(), static_cast<int>(alphas.size()), nullptr);
  }

  png_structp png_;
  png_infop info_;
};

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  Reader reader(file);
  FileHeader header = reader.read_header(options.wants_indices);
  const std::vector<PngChunk> chunks = chunks_of_png(file);
  read_png_metadata(chunks, header);
  header.pages = count_png_pages(chunks);
  check_page(options.page, header.pages);
  if (!header.palette.empty()) check_frame_has_indices(options.page);
  const std::optional<ImageView> pixels = destination(std::move(header));
  if (!pixels) return;
  options.page == 0 ? reader.read_pixels(*pixels, options.recovers)
                    : draw_png_page(chunks, options.page, *pixels);
}

Bytes encode(const Picture& picture) { return Writer().write(picture); }

constexpr std::string_view kExtensions[] = {".png"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16};

}  // namespace

const FileFormat kPng{.name = "png",
                      .recognises = [](ByteSpan head) { return starts_with(head, "\x89PNG"); },
                      .extensions = kExtensions,
                      .decode = decode,
                      .encode = encode,
                      .holds = {.types = kTypes,
                                .bits = 16,
                                .alpha = true,
                                .palettes = Capacity::Palettes::with_alpha,
                                .dots_per_inch = 5e7}};

}  // namespace subtexel::io
