// Writing TIFF, through libtiff.
#include <cstring>

#include <fmt/format.h>

#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/tiff_file.hpp"
#include "io/metadata/tiff_exif.hpp"

namespace subtexel::io {
namespace {

using namespace detail;

template <class... Values>
void set(const TiffFile& file, ttag_t tag, Values... values) {
  file.require(TIFFSetField(file.get(), tag, values...) != 0);
}

void describe_channels(const TiffFile& file, const Picture& picture) {
  const Metadata& metadata = picture.metadata;
  const int channels = picture.pixels.channels();
  const int with_alpha = channels - metadata.extra_bands;
  const int colours = with_alpha < 3 ? 1 : 3;
  std::vector<std::uint16_t> extras(std::size_t(channels - colours), EXTRASAMPLE_UNSPECIFIED);
  if (with_alpha > colours) extras.front() = EXTRASAMPLE_UNASSALPHA;
  if (!extras.empty())
    set(file, TIFFTAG_EXTRASAMPLES, static_cast<int>(extras.size()), extras.data());
  if (metadata.palette.empty())
    return set(file, TIFFTAG_PHOTOMETRIC, colours == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  std::uint16_t map[3][256] = {};
  for (std::size_t index = 0; index < metadata.palette.size(); ++index) {
    for (std::size_t c = 0; c < 3; ++c)
      map[c][index] = static_cast<std::uint16_t>(257 * metadata.palette[index].at(c));
  }
  set(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
  set(file, TIFFTAG_COLORMAP, map[0], map[1], map[2]);
}

void describe_storage(const TiffFile& file, const ImageView& pixels) {
  const Shape shape = pixels.shape();
  const Type type = pixels.type();
  const bool is_float = type == Type::float16 || type == Type::float32;
  set(file, TIFFTAG_IMAGEWIDTH, shape.width);
  set(file, TIFFTAG_IMAGELENGTH, shape.height);
  set(file, TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  set(file, TIFFTAG_BITSPERSAMPLE, 8 * size_of(type));
  set(file, TIFFTAG_SAMPLEFORMAT,
      is_float ? SAMPLEFORMAT_IEEEFP
               : (type == Type::int16 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT));
  set(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(file, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  set(file, TIFFTAG_PREDICTOR, is_float ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
  constexpr std::int64_t kStripBytes = 256 << 10;
  set(file, TIFFTAG_ROWSPERSTRIP,
      static_cast<int>(
          divide_up(kStripBytes, std::int64_t{shape.width} * shape.channels * size_of(type))));
}

void add_metadata(const TiffFile& file, const Metadata& metadata) {
  const auto set_bytes = [&](ttag_t tag, const Bytes& bytes) {
    if (!bytes.empty()) set(file, tag, static_cast<std::uint32_t>(bytes.size()), bytes.data());
  };
  set_bytes(TIFFTAG_ICCPROFILE, metadata.icc_profile);
  set_bytes(TIFFTAG_XMLPACKET, metadata.xmp);
  if (metadata.resolution) {
    set(file, TIFFTAG_XRESOLUTION, metadata.resolution->front());
    set(file, TIFFTAG_YRESOLUTION, metadata.resolution->back());
    set(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  }
  if (!metadata.no_data) return;
  // Register the no-data tag. A libtiff that already knows it keeps its own definition.
  static char name[] = "GDALNoDataValue";
  static const TIFFFieldInfo field{kNoDataTag, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name};
  file.require(TIFFMergeFieldInfo(file.get(), &field, 1) == 0);
  set(file, kNoDataTag, fmt::to_string(*metadata.no_data).c_str());
}

}  // namespace

Bytes encode_tiff(const Picture& picture) {
  const ImageView& pixels = picture.pixels;
  // libtiff's predictor overwrites the row that it is given, so each row is copied first.
  Bytes row(static_cast<std::size_t>(pixels.width()) *
            unsigned(pixels.channels() * size_of(pixels.type())));
  Bytes content;
  {
    const TiffFile file(content, row.size() * unsigned(pixels.height()) > 4'000'000'000,
                        starts_with(picture.metadata.exif, "MM"));
    describe_storage(file, pixels);
    describe_channels(file, picture);
    add_metadata(file, picture.metadata);
    for (int y = 0; y < pixels.height(); ++y) {
      allow_interrupt();
      std::memcpy(row.data(), row_of(pixels, y), row.size());
      file.require(TIFFWriteScanline(file.get(), row.data(), unsigned(y), 0) > 0);
    }
    file.require(TIFFFlush(file.get()) != 0);
  }
  if (!picture.metadata.exif.empty()) add_exif_to_tiff(picture.metadata.exif, content);
  return content;
}

}  // namespace subtexel::io
