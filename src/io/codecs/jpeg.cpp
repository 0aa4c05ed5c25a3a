// JPEG, through libjpeg-turbo. Its error callback throws, and the exception passes through its
// frames.
#include "io/codecs/jpeg.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <jpeglib.h>
// jerror.h needs jpeglib.h's configuration.
#include <jerror.h>

#include "base/fail.hpp"
#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/profile.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kProfileMarker = JPEG_APP0 + 2;
constexpr unsigned kMaxSegmentBytes = 65533;

std::string last_message(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

[[noreturn]] void fail_as_cut() { fail(ErrorCode::file, "the JPEG data is cut short"); }

[[noreturn]] void fail_for_depth(int bits) {
  fail(ErrorCode::file, "it is a {}-bit JPEG; only 8-bit ones can be read", bits);
}

class Reader {
 public:
  Reader() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = throw_error;
    errors_.emit_message = judge_warning;
    jpeg_create_decompress(&jpeg_);
    jpeg_.client_data = this;
    jpeg_.progress = &progress_;
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { jpeg_destroy_decompress(&jpeg_); }

  Metadata read_header(ByteSpan file) {
    jpeg_mem_src(&jpeg_, c_bytes(file), file.size());
    jpeg_save_markers(&jpeg_, kExifMarker, kMaxSegmentBytes);
    jpeg_save_markers(&jpeg_, kProfileMarker, kMaxSegmentBytes);
    jpeg_read_header(&jpeg_, TRUE);
    // From version 3 on, libjpeg-turbo accepts the headers of other depths.
    if (jpeg_.data_precision != 8) fail_for_depth(jpeg_.data_precision);
    if (jpeg_.out_color_space == JCS_UNKNOWN) {
      fail(ErrorCode::file, "the JPEG has {} components; only grey, RGB and CMYK can be read",
           jpeg_.num_components);
    }
    is_one_huffman_scan_ = jpeg_.arith_code == 0 && jpeg_has_multiple_scans(&jpeg_) == 0;
    return {.shape = {static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height),
                      jpeg_.num_components == 1 ? 1 : 3},
            .icc_profile = has_inks() ? Bytes() : profile(),
            .exif = exif()};
  }

  /// A reduced size comes from a smaller inverse DCT. A lossless JPEG has no DCT, and the library
  /// then ignores the scale, so ask it what it would do.
  int most_reduction() {
    jpeg_.scale_denom = DCTSIZE;
    jpeg_calc_output_dimensions(&jpeg_);
    jpeg_.scale_denom = 1;
    const bool shrinks =
        jpeg_.output_width < jpeg_.image_width || jpeg_.output_height < jpeg_.image_height;
    return shrinks ? DCTSIZE : kNoReduction;
  }

  void read_pixels(const ImageView& pixels, std::optional<Rect> region) {
    // Several scans must all be decoded anyway, which is most of their work.
    if (!has_inks()) return read_rows(pixels, is_one_huffman_scan_ ? region : std::nullopt);
    // Photoshop stores 255 for no ink, and every other program follows it.
    const Image inks(Type::uint8, {pixels.width(), pixels.height(), 4});
    const Bytes ink_profile = profile();
    read_rows(inks, std::nullopt);
    inks_to_srgb(ink_profile, inks, pixels);
  }

 private:
  static void throw_error(j_common_ptr jpeg) {
    const int code = jpeg->err->msg_code;
    if (code == JERR_BAD_PRECISION) fail_for_depth(jpeg->err->msg_parm.i[0]);
    if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) fail_as_cut();
    fail(ErrorCode::file, "the JPEG data is damaged or of an unsupported kind ({})",
         last_message(jpeg));
  }

  // libjpeg only warns where it makes up pixels. A file that lacks just its end marker is whole.
  static void judge_warning(j_common_ptr jpeg, int /*level*/) {
    switch (jpeg->err->msg_code) {
      case JWRN_JPEG_EOF:
        if (static_cast<const Reader*>(jpeg->client_data)->is_one_huffman_scan_) return;
        [[fallthrough]];
      case JWRN_HIT_MARKER:
      case JWRN_BOGUS_PROGRESSION:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
      case JWRN_MUST_RESYNC: return throw_error(jpeg);
      default: return;
    }
  }

  [[nodiscard]] bool has_inks() const { return jpeg_.out_color_space == JCS_CMYK; }

  Bytes profile() {
    JOCTET* data = nullptr;
    unsigned size = 0;
    jpeg_read_icc_profile(&jpeg_, &data, &size);
    const std::unique_ptr<void, decltype(&std::free)> owner(data, std::free);
    return bytes_from(data, size);
  }

  [[nodiscard]] Bytes exif() const {
    for (auto* marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const ByteSpan segment = std::as_bytes(std::span(marker->data, marker->data_length));
      if (marker->marker == kExifMarker && starts_with(segment, kExifPrefix)) {
        return {segment.begin() + std::ssize(kExifPrefix), segment.end()};
      }
    }
    return {};
  }

  // A component gets its quantisation table from its first scan, and the library makes up one that
  // had no scan without a warning. In a lossless JPEG no component has such a table.
  [[nodiscard]] bool lacks_a_component() const {
    const std::span components(jpeg_.comp_info, static_cast<std::size_t>(jpeg_.num_components));
    const auto unseen = std::ranges::count(components, nullptr, &jpeg_component_info::quant_table);
    return unseen > 0 && unseen < jpeg_.num_components;
  }

  void read_rows(const ImageView& pixels, std::optional<Rect> region) {
    while (detail::divide_up(jpeg_.image_width, jpeg_.scale_denom) > unsigned(pixels.width()) ||
           detail::divide_up(jpeg_.image_height, jpeg_.scale_denom) > unsigned(pixels.height()))
      jpeg_.scale_denom *= 2;
    jpeg_start_decompress(&jpeg_);
    check_decoded_shape({static_cast<int>(jpeg_.output_width),
                         static_cast<int>(jpeg_.output_height), jpeg_.output_components},
                        pixels.shape());
    if (lacks_a_component()) fail_as_cut();
    const Rect part = region ? skip_to(*region) : Rect{0, 0, pixels.width(), pixels.height()};
    while (jpeg_.output_scanline < static_cast<JDIMENSION>(part.bottom)) {
      JSAMPROW row = row_of(pixels, jpeg_.output_scanline) + part.left * pixels.channels();
      jpeg_read_scanlines(&jpeg_, &row, 1);
    }
  }

  // Returns the part that the next rows give. The library upsamples as if the image ended where
  // that part does, so it is wider than the region by the largest MCU.
  Rect skip_to(Rect region) {
    constexpr int kMargin = MAX_SAMP_FACTOR * DCTSIZE;
    const auto whole = static_cast<int>(jpeg_.output_width);
    auto left = static_cast<JDIMENSION>(std::max(region.left - kMargin, 0));
    auto width = static_cast<JDIMENSION>(std::min(region.right + kMargin, whole)) - left;
    jpeg_crop_scanline(&jpeg_, &left, &width);
    if (region.top > 0) jpeg_skip_scanlines(&jpeg_, static_cast<JDIMENSION>(region.top));
    return {static_cast<int>(left), region.top, static_cast<int>(left + width), region.bottom};
  }

  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{[](j_common_ptr) { detail::allow_interrupt(); }, 0, 0, 0, 0};
  jpeg_decompress_struct jpeg_{};
  bool is_one_huffman_scan_ = false;  // the decoder then warns if pixels depend on missing data
};

class Writer {
 public:
  Writer() {
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr jpeg) {
      fail(ErrorCode::file, "it cannot be stored as JPEG ({})", last_message(jpeg));
    };
    jpeg_create_compress(&jpeg_);
    jpeg_.client_data = &file_;
    jpeg_.dest = &destination_;
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { jpeg_destroy_compress(&jpeg_); }

  Bytes write_head(const Picture& picture) {
    start(picture);
    // The first call for rows writes the tables and the scan's header, even if it has none.
    JSAMPROW no_row = nullptr;
    jpeg_write_scanlines(&jpeg_, &no_row, 0);
    return take_file();
  }

  Bytes write(const Picture& picture) {
    start(picture);
    for (int y = 0; y < picture.pixels.height(); ++y) {
      detail::allow_interrupt();
      JSAMPROW row = row_of(picture.pixels, y);
      jpeg_write_scanlines(&jpeg_, &row, 1);
    }
    jpeg_finish_compress(&jpeg_);
    return take_file();
  }

 private:
  void start(const Picture& picture) {
    configure(picture);
    jpeg_start_compress(&jpeg_, TRUE);
    write_segments(picture);
  }

  Bytes take_file() {
    file_.resize(file_.size() - destination_.free_in_buffer);
    return std::move(file_);
  }

  static boolean grow(j_compress_ptr jpeg) {
    Bytes& file = *static_cast<Bytes*>(jpeg->client_data);
    const std::size_t used = file.size();
    file.resize(2 * used + (1 << 10));
    jpeg->dest->next_output_byte = reinterpret_cast<JOCTET*>(file.data() + used);
    jpeg->dest->free_in_buffer = file.size() - used;
    return TRUE;
  }

  void configure(const Picture& picture) {
    const Shape shape = picture.pixels.shape();
    jpeg_.image_width = static_cast<JDIMENSION>(shape.width);
    jpeg_.image_height = static_cast<JDIMENSION>(shape.height);
    jpeg_.input_components = shape.channels;
    jpeg_.in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg_);
    jpeg_set_quality(&jpeg_, picture.quality, TRUE);
    if (shape.channels == 1) return;
    jpeg_.comp_info[0].h_samp_factor = picture.subsampling == Subsampling::yuv444 ? 1 : 2;
    jpeg_.comp_info[0].v_samp_factor = picture.subsampling == Subsampling::yuv420 ? 2 : 1;
  }

  void write_segments(const Picture& picture) {
    if (!picture.exif.empty()) {
      const Bytes segment = with_exif_prefix(picture.exif);
      if (segment.size() > kMaxSegmentBytes) {
        fail(ErrorCode::file,
             "the EXIF data has {} bytes, but JPEG holds {}; write PNG, or drop it", segment.size(),
             kMaxSegmentBytes);
      }
      jpeg_write_marker(&jpeg_, kExifMarker, c_bytes(segment),
                        static_cast<unsigned>(segment.size()));
    }
    if (!picture.icc_profile.empty()) {
      jpeg_write_icc_profile(&jpeg_, c_bytes(picture.icc_profile),
                             static_cast<unsigned>(picture.icc_profile.size()));
    }
  }

  Bytes file_;
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{nullptr, 0, [](j_compress_ptr jpeg) { grow(jpeg); }, grow,
                                    [](j_compress_ptr) {}};
  jpeg_compress_struct jpeg_{};
};

void decode(ByteSpan file, const Destination& destination) {
  decode_jpeg_region(file, destination, {});
}

Bytes encode(const Picture& picture) { return Writer().write(picture); }

constexpr std::string_view kExtensions[] = {".jpg", ".jpeg", ".jpe", ".jfif"};
constexpr std::string_view kSignatures[] = {"\xFF\xD8\xFF"};
constexpr Type kTypes[] = {Type::uint8};

}  // namespace

void decode_jpeg_region(ByteSpan file, const Destination& destination,
                        const std::function<Rect()>& region) {
  Reader reader;
  Metadata header = reader.read_header(file);
  if (const auto pixels = destination(std::move(header), reader.most_reduction()))
    reader.read_pixels(*pixels, region ? std::optional(region()) : std::nullopt);
}

Bytes jpeg_head(const Picture& picture) { return Writer().write_head(picture); }

// They are read back from the file of one pixel, so the two encoders cannot differ in them.
detail::jpeg::Header jpeg_coding(int channels, int quality, Subsampling subsampling) {
  const std::uint8_t black[3] = {};
  const auto pixel = ImageView::interleaved(black, Type::uint8, {1, 1, channels});
  const Bytes file = encode({pixel, quality, subsampling, {}, {}});
  detail::jpeg::Header coding = detail::jpeg::parse_header(file, {}).value();
  coding.data = {};
  return coding;
}

// Motion JPEG leaves out its Huffman tables, and means those that libjpeg writes by default.
std::optional<detail::jpeg::Header> baseline_header(ByteSpan file) {
  static const detail::jpeg::Tables standard = jpeg_coding(3, 100, Subsampling::yuv444).tables;
  return detail::jpeg::parse_header(file, standard);
}

const FileFormat kJpeg{.name = "jpeg",
                       .signatures = kSignatures,
                       .extensions = kExtensions,
                       .types = kTypes,
                       .has_alpha = false,
                       .max_side = JPEG_MAX_DIMENSION,
                       .decode = decode,
                       .encode = encode};

}  // namespace subtexel::io
