// AVIF, through libavif. The irot and imir boxes give the orientation. An orientation in the EXIF
// data only repeats theirs, and so is ignored.
#include <memory>

#include <avif/avif.h>

#include "base/fail.hpp"
#include "io/channels.hpp"
#include "io/codecs/heif_boxes.hpp"
#include "io/orientation.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

// By default, libavif's decoder refuses images of more than 16384 x 16384 pixels.
constexpr int kLongestSide = 16384;
// uint16 images are stored with 10 bits, since 12 need an AV1 profile that few decoders support.
constexpr int kDeepBits = 10;

template <class T>
using Owner = std::unique_ptr<T, void (*)(T*)>;

template <class T>
Owner<T> owned(T* object, void (*destroy)(T*)) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, destroy};
}

std::string cause_of(avifResult result, const avifDiagnostics& diagnostics) {
  return diagnostics.error[0] != '\0' ? diagnostics.error : avifResultToString(result);
}

avifRGBImage rgb_image_of(const avifImage& image, const ImageView& packed) {
  avifRGBImage rgb;
  avifRGBImageSetDefaults(&rgb, &image);
  rgb.depth = packed.type() == Type::uint8 ? 8 : 16;
  rgb.format = packed.channels() == 4 ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  rgb.pixels = row_of(packed, 0);
  rgb.rowBytes = static_cast<std::uint32_t>(packed.strides().row);
  return rgb;
}

class Reader {
 public:
  explicit Reader(ByteSpan file) {
    // The strict checks refuse files of older encoders, which every browser shows.
    decoder_->strictFlags = AVIF_STRICT_DISABLED;
    require(avifDecoderSetIOMemory(decoder_.get(), c_bytes(file), file.size()));
    require(avifDecoderParse(decoder_.get()));
    const avifImage& image = *decoder_->image;
    coded_ = checked_shape(image.width, image.height, decoder_->alphaPresent != 0 ? 4 : 3);
    const auto& [w, w_over, h, h_over, x, x_over, y, y_over] = image.clap;
    const bool is_cropped = (image.transformFlags & AVIF_TRANSFORM_CLAP) != 0;
    shown_ = shown_part(
        is_cropped ? Aperture{w, w_over, h, h_over, x, x_over, y, y_over} : Aperture(), coded_);
  }

  [[nodiscard]] FileHeader header() const {
    const avifImage& image = *decoder_->image;
    const int channels = coded_.channels - (image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400 ? 2 : 0);
    FileHeader header({shown_.right - shown_.left, shown_.bottom - shown_.top, channels},
                      image.depth > 8 ? Type::uint16 : Type::uint8);
    header.bits = static_cast<int>(image.depth);
    header.pages = decoder_->imageCount;
    header.ignores_exif_orientation = true;
    if ((image.transformFlags & AVIF_TRANSFORM_IROT) != 0)
      header.orientation = turned(1, image.irot.angle & 3);
    // libavif 1.0 renamed imir's only field. A structured binding reads it under either name.
    if (const auto [axis] = image.imir; (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0)
      header.orientation = mirrored(header.orientation, axis != 0);
    const CodePoints points{image.colorPrimaries & 255, image.transferCharacteristics & 255};
    header.icc_profile = image.icc.size > 0 ? bytes_from(image.icc.data, image.icc.size)
                                            : profile_from({points}, channels);
    header.exif = bytes_from(image.exif.data, image.exif.size);
    header.xmp = bytes_from(image.xmp.data, image.xmp.size);
    return header;
  }

  void read_pixels(int page, const ImageView& pixels) {
    // The AV1 frame states a size of its own, which was not checked against max_pixels. Bound it by
    // the size in the header, so that a small header cannot hide a huge frame.
    constexpr std::int64_t kSparePixels = 1 << 22;
    decoder_->imageSizeLimit = static_cast<std::uint32_t>(std::min<std::int64_t>(
        std::int64_t{4} * coded_.width * coded_.height + kSparePixels, decoder_->imageSizeLimit));
    require(avifDecoderNthImage(decoder_.get(), static_cast<std::uint32_t>(page)));
    const avifImage& image = *decoder_->image;
    check_decoded_shape(checked_shape(image.width, image.height, coded_.channels), coded_);
    std::optional<Image> whole;
    if (pixels.shape() != coded_) whole.emplace(pixels.type(), coded_);
    avifRGBImage rgb = rgb_image_of(image, whole ? whole->view() : pixels);
    require(avifImageYUVToRGB(&image, &rgb));
    if (!whole) return;
    // libavif gives grey as R = G = B, so skipping two channels leaves the grey and any alpha.
    const int first = coded_.channels - pixels.channels();
    convert_channels(whole->view().cropped(shown_).sliced_channels(first, pixels.channels()),
                     pixels);
  }

 private:
  void require(avifResult result) const {
    if (result == AVIF_RESULT_OK) return;
    throw Damage("the AVIF data is damaged, cut short or of an unknown kind ({})",
                 cause_of(result, decoder_->diag));
  }

  Owner<avifDecoder> decoder_ = owned(avifDecoderCreate(), avifDecoderDestroy);
  Shape coded_;  // The shape before cropping, with the channels of RGB or RGBA.
  Rect shown_;
};

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  Reader reader(file);
  if (const auto pixels = destination(reader.header())) reader.read_pixels(options.page, *pixels);
}

avifPixelFormat sampling_of(const Picture& picture) {
  if (picture.pixels.channels() < 3) return AVIF_PIXEL_FORMAT_YUV400;
  switch (picture.subsampling) {
    case Subsampling::yuv420: return AVIF_PIXEL_FORMAT_YUV420;
    case Subsampling::yuv422: return AVIF_PIXEL_FORMAT_YUV422;
    case Subsampling::yuv444: break;
  }
  return AVIF_PIXEL_FORMAT_YUV444;
}

// avifRWDataSet returns a result only from libavif 1.0 on. The std::function discards it, and a
// failure shows in the size with any version.
void set_bytes(avifRWData& target, const Bytes& bytes) {
  const std::function<void(avifRWData*, const std::uint8_t*, std::size_t)> set = avifRWDataSet;
  set(&target, c_bytes(bytes), bytes.size());
  if (target.size != bytes.size()) throw std::bad_alloc();
}

void describe_colours(const Picture& picture, avifImage& image) {
  const Bytes& profile = picture.metadata.icc_profile;
  const std::optional<CodePoints> tagged = tags_in(profile).code_points;
  constexpr CodePoints kSrgb{AVIF_COLOR_PRIMARIES_BT709, AVIF_TRANSFER_CHARACTERISTICS_SRGB};
  constexpr CodePoints kUnspecified{AVIF_COLOR_PRIMARIES_UNSPECIFIED,
                                    AVIF_TRANSFER_CHARACTERISTICS_UNSPECIFIED};
  const bool needs_profile = !profile.empty() && !(tagged && tagged->full_range);
  const CodePoints points = needs_profile ? kUnspecified : tagged.value_or(kSrgb);
  if (needs_profile) set_bytes(image.icc, profile);
  image.colorPrimaries = static_cast<avifColorPrimaries>(points.primaries);
  image.transferCharacteristics = static_cast<avifTransferCharacteristics>(points.transfer);
  // A conversion to YCbCr would round, so a lossless file stores green, blue and red directly.
  const bool keeps_rgb = picture.quality == 100 && image.yuvFormat == AVIF_PIXEL_FORMAT_YUV444;
  image.matrixCoefficients =
      keeps_rgb ? AVIF_MATRIX_COEFFICIENTS_IDENTITY : AVIF_MATRIX_COEFFICIENTS_BT601;
}

Bytes encode(const Picture& picture) {
  const Owner<avifEncoder> encoder = owned(avifEncoderCreate(), avifEncoderDestroy);
  const auto require = [&](avifResult result) {
    if (result != AVIF_RESULT_OK)
      fail(ErrorCode::file, "it cannot be stored as AVIF ({})", cause_of(result, encoder->diag));
  };
  const ImageView& pixels = picture.pixels;
  const Owner<avifImage> image =
      owned(avifImageCreate(unsigned(pixels.width()), unsigned(pixels.height()),
                            pixels.type() == Type::uint8 ? 8 : kDeepBits, sampling_of(picture)),
            avifImageDestroy);
  describe_colours(picture, *image);
  set_bytes(image->exif, picture.metadata.exif);
  set_bytes(image->xmp, picture.metadata.xmp);
  std::optional<Image> coloured;
  if (pixels.channels() < 3) {
    coloured.emplace(pixels.type(), Shape{pixels.width(), pixels.height(), pixels.channels() + 2});
    convert_channels(pixels, *coloured, pixels.channels() == 1 ? Format::rgb : Format::rgba);
  }
  const avifRGBImage rgb = rgb_image_of(*image, coloured ? coloured->view() : pixels);
  require(avifImageRGBToYUV(image.get(), &rgb));
  // The quantiser runs from 0, which is lossless, to 63. Alpha is always lossless.
  encoder->minQuantizer = encoder->maxQuantizer =
      ((100 - picture.quality) * AVIF_QUANTIZER_WORST_QUALITY + 50) / 100;
  encoder->minQuantizerAlpha = encoder->maxQuantizerAlpha = AVIF_QUANTIZER_LOSSLESS;
  encoder->speed = 6;
  avifRWData file = AVIF_DATA_EMPTY;
  const Owner<avifRWData> owner(&file, avifRWDataFree);
  require(avifEncoderWrite(encoder.get(), image.get(), &file));
  return bytes_from(file.data, file.size);
}

constexpr std::string_view kExtensions[] = {".avif"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16};

}  // namespace

const FileFormat kAvif{
    .name = "avif",
    .recognises =
        [](ByteSpan head) {
          return has_brand(head, {"avif", "avis"});
        },
    .extensions = kExtensions,
    .decode = decode,
    .encode = encode,
    .holds = {.types = kTypes, .bits = kDeepBits, .side = kLongestSide, .alpha = true}};

}  // namespace subtexel::io
