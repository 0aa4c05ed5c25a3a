// JPEG, through libjpeg-turbo. Our error callback throws, and the exception unwinds through the
// library's stack frames.
#include "io/codecs/jpeg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include <jpeglib.h>
// jerror.h needs jpeglib.h's configuration.
#include <jerror.h>

#include "base/fail.hpp"
#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/jpeg_segments.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/profile.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

constexpr int kMetadataMarker = JPEG_APP0 + 1;
constexpr int kProfileMarker = JPEG_APP0 + 2;
constexpr unsigned kMaxSegmentBytes = 65533;
// Each scan is a pass over the whole image, however few bytes it has. Real files have about ten.
constexpr int kMostScans = 256;

std::string last_message(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

Damage cut_short() { return Damage("the JPEG data is cut short"); }

[[noreturn]] void fail_for_depth(int bits) {
  fail(ErrorCode::file, "it is a {}-bit JPEG; only 8-bit ones can be read", bits);
}

class Reader {
 public:
  Reader(ByteSpan file, bool recovers) : file_(file), damage_(recovers) {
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

  FileHeader read_header() {
    jpeg_mem_src(&jpeg_, c_bytes(file_), file_.size());
    jpeg_save_markers(&jpeg_, kProfileMarker, kMaxSegmentBytes);
    jpeg_read_header(&jpeg_, TRUE);
    // From version 3 on, libjpeg-turbo accepts the headers of other depths.
    if (jpeg_.data_precision != 8) fail_for_depth(jpeg_.data_precision);
    if (jpeg_.out_color_space == JCS_UNKNOWN) {
      fail(ErrorCode::file, "the JPEG has {} components; only grey, RGB and CMYK can be read",
           jpeg_.num_components);
    }
    has_header_ = true;
    FileHeader header({static_cast<int>(jpeg_.image_width), static_cast<int>(jpeg_.image_height),
                       jpeg_.num_components == 1 ? 1 : 3});
    header.most_reduction = most_reduction();
    has_dct_ = header.most_reduction > 1;
    if (has_inks()) {
      header.losses.emplace("CMYK inks");
    } else {
      header.icc_profile = profile();
    }
    // JFIF's unit is 1 for inches and 2 for centimetres. With 0 it gives only the aspect ratio.
    const double per_inch = jpeg_.density_unit == 2 ? 2.54 : double(jpeg_.density_unit == 1);
    header.resolution = resolution_from(jpeg_.X_density, jpeg_.Y_density, per_inch);
    read_jpeg_metadata(file_, header);
    return header;
  }

  void read_pixels(const ImageView& pixels, std::optional<Rect> region) {
    const bool has_several_scans = jpeg_has_multiple_scans(&jpeg_) != 0;
    if (const int scans = has_several_scans ? count_jpeg_scans(file_) : 1; scans > kMostScans)
      fail(ErrorCode::file, "the JPEG has {} scans, past the limit of {}", scans, kMostScans);
    if (has_inks()) {
      // Photoshop stores 255 for no ink, and every other program follows it.
      const Image inks(Type::uint8, {pixels.width(), pixels.height(), 4});
      const Bytes ink_profile = profile();
      read_rows(inks, std::nullopt);
      inks_to_srgb(ink_profile, inks, pixels);
    } else {
      // With several scans, libjpeg decodes all coefficients first. That is most of the work, so
      // skipping to the region would save little. In a lossless JPEG it cannot skip at all.
      const bool can_skip =
          has_dct_ && !has_several_scans && jpeg_.arith_code == 0 && !damage_.recovers();
      read_rows(pixels, can_skip ? region : std::nullopt);
    }
    damage_.finish();
  }

 private:
  // libjpeg shrinks an image by using a smaller inverse DCT. A lossless JPEG has no DCT, and the
  // library then ignores the scale. So request 1/8, and see whether the output size shrinks.
  int most_reduction() {
    jpeg_.scale_denom = DCTSIZE;
    jpeg_calc_output_dimensions(&jpeg_);
    jpeg_.scale_denom = 1;
    const bool shrinks =
        jpeg_.output_width < jpeg_.image_width || jpeg_.output_height < jpeg_.image_height;
    return shrinks ? DCTSIZE : 1;
  }

  static Damage damage_in(j_common_ptr jpeg) {
    const int code = jpeg->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER) return cut_short();
    return Damage("the JPEG data is damaged or of an unsupported kind ({})", last_message(jpeg));
  }

  static void throw_error(j_common_ptr jpeg) {
    const int code = jpeg->err->msg_code;
    if (code == JERR_BAD_PRECISION) fail_for_depth(jpeg->err->msg_parm.i[0]);
    if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    throw damage_in(jpeg);
  }

  // libjpeg gives only a warning when it makes up pixels for damaged data, so those warnings count
  // as damage here. A missing end marker alone is accepted with Huffman coding, whose decoder warns
  // again if it needs bits from beyond the end.
  static void judge_warning(j_common_ptr jpeg, int /*level*/) {
    Reader& self = *static_cast<Reader*>(jpeg->client_data);
    switch (jpeg->err->msg_code) {
      case JWRN_JPEG_EOF:
        self.lacks_end_marker_ = true;
        if (self.has_header_ && self.jpeg_.arith_code == 0) return;
        [[fallthrough]];
      case JWRN_HIT_MARKER:
      case JWRN_BOGUS_PROGRESSION:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
      case JWRN_MUST_RESYNC:
        return self.has_header_ ? self.damage_.add(damage_in(jpeg)) : throw_error(jpeg);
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

  // coef_bits counts the bits that each coefficient still lacks, and is -1 before its first scan.
  [[nodiscard]] bool lacks_a_refinement() const {
    for (int index = 0; jpeg_.progressive_mode != 0 && index < jpeg_.num_components; ++index) {
      if (std::ranges::count(jpeg_.coef_bits[index], 0) < DCTSIZE2) return true;
    }
    return false;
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
    if (lacks_a_component() || (lacks_end_marker_ && lacks_a_refinement()))
      damage_.add(cut_short());
    const Rect part = region ? skip_to(*region) : Rect{0, 0, pixels.width(), pixels.height()};
    while (jpeg_.output_scanline < static_cast<JDIMENSION>(part.bottom)) {
      JSAMPROW row = row_of(pixels, jpeg_.output_scanline) + part.left * pixels.channels();
      jpeg_read_scanlines(&jpeg_, &row, 1);
    }
  }

  // Crops and skips to `region`, and returns the part of the image that the following scanlines
  // cover. libjpeg upsamples chroma as if the image ended at the crop's edges, so the crop has a
  // margin of the widest MCU on each side.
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
  ByteSpan file_;
  DamageReports damage_;
  bool has_header_ = false;
  bool has_dct_ = false;
  bool lacks_end_marker_ = false;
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
    // The first jpeg_write_scanlines() writes the tables and the scan's header, even for 0 rows.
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
    write_segments(picture.metadata);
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
    if (const std::optional<Resolution>& dots = picture.metadata.resolution) {
      jpeg_.density_unit = 1;
      jpeg_.X_density = static_cast<UINT16>(std::lround(dots->front()));
      jpeg_.Y_density = static_cast<UINT16>(std::lround(dots->back()));
    }
    if (shape.channels == 1) return;
    jpeg_.comp_info[0].h_samp_factor = picture.subsampling == Subsampling::yuv444 ? 1 : 2;
    jpeg_.comp_info[0].v_samp_factor = picture.subsampling == Subsampling::yuv420 ? 2 : 1;
  }

  void write_segments(const Metadata& metadata) {
    const auto write_segment = [&](std::string_view prefix, ByteSpan data) {
      if (data.empty()) return;
      Bytes segment;
      append(segment, prefix);
      append(segment, data);
      jpeg_write_marker(&jpeg_, kMetadataMarker, c_bytes(segment),
                        static_cast<unsigned>(segment.size()));
    };
    write_segment(kExifPrefix, metadata.exif);
    write_segment(kXmpPrefix, metadata.xmp);
    if (metadata.icc_profile.empty()) return;
    jpeg_write_icc_profile(&jpeg_, c_bytes(metadata.icc_profile),
                           static_cast<unsigned>(metadata.icc_profile.size()));
  }

  Bytes file_;
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{nullptr, 0, [](j_compress_ptr jpeg) { grow(jpeg); }, grow,
                                    [](j_compress_ptr) {}};
  jpeg_compress_struct jpeg_{};
};

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  FileHeader of_all_pages({});
  const std::vector<ByteSpan> pages = jpeg_pages(file, of_all_pages);
  check_page(options.page, static_cast<int>(pages.size()));
  Reader reader(pages[static_cast<std::size_t>(options.page)], options.recovers);
  FileHeader header = reader.read_header();
  header.pages = static_cast<int>(pages.size());
  header.unread_metadata.merge(of_all_pages.unread_metadata);
  if (const auto pixels = destination(std::move(header)))
    reader.read_pixels(*pixels, options.region ? std::optional(options.region()) : std::nullopt);
}

Bytes encode(const Picture& picture) { return Writer().write(picture); }

constexpr std::string_view kExtensions[] = {".jpg", ".jpeg", ".jpe", ".jfif"};
constexpr Type kTypes[] = {Type::uint8};

}  // namespace

Bytes jpeg_head(const Picture& picture) { return Writer().write_head(picture); }

// The tables are parsed from libjpeg's file of one pixel, so the GPU's encoder cannot use other
// tables than the CPU's.
detail::jpeg::Header jpeg_coding(int channels, int quality, Subsampling subsampling) {
  const std::uint8_t black[3] = {};
  const auto pixel = ImageView::interleaved(black, Type::uint8, {1, 1, channels});
  const Bytes file = encode({pixel, quality, subsampling, {}});
  detail::jpeg::Header coding = detail::jpeg::parse_header(file, {}).value();
  coding.data = {};
  return coding;
}

// Motion JPEG frames omit their Huffman tables, and imply the standard ones, which libjpeg writes
// by default.
std::optional<detail::jpeg::Header> baseline_header(ByteSpan file) {
  static const detail::jpeg::Tables standard = jpeg_coding(3, 100, Subsampling::yuv444).tables;
  std::optional<detail::jpeg::Header> header = detail::jpeg::parse_header(file, standard);
  // Some programs write the prefix twice.
  if (header) header->exif = without_prefix(header->exif, kExifPrefix);
  return header;
}

const FileFormat kJpeg{
    .name = "jpeg",
    .recognises = [](ByteSpan head) { return starts_with(head, "\xFF\xD8\xFF"); },
    .extensions = kExtensions,
    .decode = decode,
    .encode = encode,
    .holds = {.types = kTypes,
              .bits = 8,
              .side = JPEG_MAX_DIMENSION,
              .exif_bytes = kMaxSegmentBytes - kExifPrefix.size(),
              .xmp_bytes = kMaxSegmentBytes - kXmpPrefix.size(),
              .dots_per_inch = UINT16_MAX}};

}  // namespace subtexel::io
