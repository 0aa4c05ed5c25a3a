// TIFF, through libtiff: what its samples mean.
#include <algorithm>
#include <cstring>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/tiff_file.hpp"
#include "io/metadata/profile.hpp"
#include "io/metadata/tiff_exif.hpp"
#include "subtexel/convert.hpp"
#include "subtexel/names.hpp"

namespace subtexel::io {
namespace {

using namespace detail;

enum class Kind { plain, palette, inks, by_libtiff };

template <class T>
std::span<T> elements_of(const ImageView& packed) {
  return {static_cast<T*>(packed.data()),
          static_cast<std::size_t>(packed.strides().row * packed.height()) / sizeof(T)};
}

Kind kind_of(const TiffFile& file) {
  const int samples = file.field(TIFFTAG_SAMPLESPERPIXEL);
  switch (file.field(TIFFTAG_PHOTOMETRIC)) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB: return Kind::plain;
    case PHOTOMETRIC_PALETTE: return samples == 1 ? Kind::palette : Kind::by_libtiff;
    case PHOTOMETRIC_SEPARATED: return samples == 4 ? Kind::inks : Kind::by_libtiff;
    default: return Kind::by_libtiff;
  }
}

// The narrowest type that holds the samples; past 16 bits, float32 with their values.
Type type_of(const TiffFile& file) {
  const int bits = file.field(TIFFTAG_BITSPERSAMPLE);
  const int format = file.field(TIFFTAG_SAMPLEFORMAT);
  const bool is_float = format == SAMPLEFORMAT_IEEEFP;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if (is_float && bits == 16) return Type::float16;
  if (format == SAMPLEFORMAT_INT && (bits == 8 || bits == 16)) return Type::int16;
  if (is_unsigned && bits >= 1 && bits <= 16) return bits <= 8 ? Type::uint8 : Type::uint16;
  if ((format <= SAMPLEFORMAT_VOID && bits == 32) || (is_float && bits == 64)) return Type::float32;
  fail(ErrorCode::file,
       "its samples have {} bits in TIFF's format {}; save it with 8 or 16 bits, or as float32",
       bits, format);
}

Metadata header_of(const TiffFile& file, Kind kind) {
  constexpr int kMostSamples = 64;
  const auto width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  const int samples = file.field(TIFFTAG_SAMPLESPERPIXEL);
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxSide || samples > kMostSamples) {
    fail(ErrorCode::file,
         "the image is {}x{} with {} channels; the limits are {} a side and {} channels", width,
         height, samples, kMaxSide, kMostSamples);
  }
  const Type stored = type_of(file);
  if (kind != Kind::plain && stored != Type::uint8 && stored != Type::uint16)
    fail(ErrorCode::file, "its {} samples are not grey or RGB; save it as RGB", name_of(stored));
  Metadata header{.shape = {static_cast<int>(width), static_cast<int>(height),
                            kind == Kind::plain ? samples : 3},
                  .type = kind == Kind::plain ? stored : Type::uint8,
                  .orientation = std::clamp<int>(file.field(TIFFTAG_ORIENTATION), 1, 8)};
  std::uint32_t size = 0;
  void* profile = nullptr;
  if (TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0)
    header.icc_profile = bytes_from(profile, size);
  return header;
}

// A whole tile or strip is decoded at once, however little of it the image uses.
void check_pieces(const TiffFile& file, Shape shape) {
  const bool tiled = TIFFIsTiled(file.get()) != 0;
  const double columns = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : double(shape.width);
  const double rows =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min<double>(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), shape.height);
  const double pixel_bytes =
      file.field(TIFFTAG_SAMPLESPERPIXEL) * file.field(TIFFTAG_BITSPERSAMPLE) / 8.0;
  constexpr double kSpareBytes = 64 << 20;
  const double spare_pixels = columns * rows - 4.0 * shape.width * shape.height;
  if (columns * rows > 0 && spare_pixels * pixel_bytes <= kSpareBytes) return;
  fail(ErrorCode::file, "its tiles of {}x{} do not suit an image of {}x{}", columns, rows,
       shape.width, shape.height);
}

// libtiff reads an uncompressed piece whole, whatever its length, and so runs on into other data.
void check_raw_lengths(const TiffFile& file, Shape shape) {
  if (file.field(TIFFTAG_COMPRESSION) != COMPRESSION_NONE) return;
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const auto height = unsigned(shape.height);
  const auto rows = std::clamp(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1U, height);
  const std::uint32_t pieces = tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    const std::uint32_t top = piece % divide_up(height, rows) * rows;
    const std::uint64_t needed =
        tiled ? TIFFTileSize64(tiff) : TIFFVStripSize64(tiff, std::min(rows, height - top));
    const std::uint64_t stored = TIFFGetStrileByteCount(tiff, piece);
    if (stored >= needed) continue;
    fail(ErrorCode::file, "the TIFF data is damaged or cut short ({} {} has {} of its {} bytes)",
         tiled ? "tile" : "strip", piece, stored, needed);
  }
}

// Some writers mark straight alpha as associated, which shows as a colour above its alpha.
template <class T>
void unpremultiply(std::span<T> elements, std::size_t channels, std::size_t alpha) {
  for (std::size_t i = 0; std::is_integral_v<T> && i < elements.size(); i += channels) {
    for (std::size_t c = 0; c < alpha; ++c) {
      if (to_float(elements[i + c]) > to_float(elements[i + alpha]) + 1) return;
    }
  }
  for (std::size_t i = 0; i < elements.size(); i += channels) {
    const float cover = to_float(elements[i + alpha]) / kFullScale<T>;
    for (std::size_t c = 0; cover > 0 && c < alpha; ++c)
      elements[i + c] = from_float<T>(to_float(elements[i + c]) / cover);
  }
}

void read_plain(const TiffFile& file, const ImageView& pixels) {
  read_tiff_samples(file, pixels, false);
  if (pixels.type() == Type::int16) return;
  const int photometric = file.field(TIFFTAG_PHOTOMETRIC);
  const auto channels = static_cast<std::size_t>(pixels.channels());
  const std::size_t colours = photometric == PHOTOMETRIC_RGB ? 3 : 1;
  std::uint16_t extras = 0;
  std::uint16_t* meanings = nullptr;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &extras, &meanings);
  with_element(pixels.type(), [&]<class T>(T) {
    const std::span<T> elements = elements_of<T>(pixels);
    for (std::size_t i = 0; photometric == PHOTOMETRIC_MINISWHITE && i < elements.size();
         i += channels)
      elements[i] = from_float<T>(kFullScale<T> - to_float(elements[i]));
    if (extras > 0 && meanings[0] == EXTRASAMPLE_ASSOCALPHA && channels > colours)
      unpremultiply(elements, channels, colours);
  });
}

void read_palette(const TiffFile& file, const ImageView& rgb) {
  std::uint16_t* map[3] = {};
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, map, map + 1, map + 2) != 0);
  const Image indices(type_of(file), {rgb.width(), rgb.height()});
  read_tiff_samples(file, indices, true);
  // Old writers put 8-bit values in the 16-bit map.
  const int entries = 1 << file.field(TIFFTAG_BITSPERSAMPLE);
  const bool is_deep = std::ranges::any_of(map, [&](const std::uint16_t* curve) {
    return *std::max_element(curve, curve + entries) > 255;
  });
  auto* next = static_cast<std::uint8_t*>(rgb.data());
  const auto look_up = [&](auto all) {
    for (const auto index : all) {
      for (const std::uint16_t* curve : map)
        *next++ = static_cast<std::uint8_t>(curve[index] >> (is_deep ? 8 : 0));
    }
  };
  entries > 256 ? look_up(elements_of<std::uint16_t>(indices))
                : look_up(elements_of<std::uint8_t>(indices));
}

void read_inks(const TiffFile& file, ByteSpan profile, const ImageView& rgb) {
  const Image stored(type_of(file), {rgb.width(), rgb.height(), 4});
  read_tiff_samples(file, stored, false);
  const Image inks(Type::uint8, stored.view().shape());
  Context context = Context::cpu(1);
  convert(context, stored, inks, {Format::rgba, Format::rgba});
  for (std::uint8_t& ink : elements_of<std::uint8_t>(inks)) ink ^= 255;
  inks_to_srgb(profile, inks, rgb);
}

// YCbCr, Lab and the rest. Asking for the file's own orientation leaves the rows as stored.
void read_by_libtiff(const TiffFile& file, int orientation, const ImageView& rgb) {
  const auto width = unsigned(rgb.width());
  const auto height = unsigned(rgb.height());
  const ZeroedBytes raster = zeroed_bytes(sizeof(std::uint32_t) * width * height);
  file.expect_padding(true);
  file.require_clean([&] {
    return TIFFReadRGBAImageOriented(file.get(), width, height,
                                     reinterpret_cast<std::uint32_t*>(raster.get()), orientation,
                                     1) != 0;
  });
  const ImageView rgba =
      ImageView::interleaved(raster.get(), Type::uint8, {rgb.width(), rgb.height(), 4});
  Context context = Context::cpu(1);
  convert(context, rgba, rgb, {Format::rgba, Format::rgb});
}

void decode(ByteSpan content, const Destination& destination) {
  const TiffFile file(content);
  const Kind kind = kind_of(file);
  const Metadata stored = header_of(file, kind);
  Metadata header = stored;
  header.exif = exif_of_tiff(content);
  if (!profile_suits(header.icc_profile, header.shape.channels)) header.icc_profile.clear();
  const std::optional<ImageView> pixels = destination(std::move(header), kNoReduction);
  if (!pixels) return;
  check_pieces(file, stored.shape);
  check_raw_lengths(file, stored.shape);
  switch (kind) {
    case Kind::plain: return read_plain(file, *pixels);
    case Kind::palette: return read_palette(file, *pixels);
    case Kind::inks: return read_inks(file, stored.icc_profile, *pixels);
    default: return read_by_libtiff(file, stored.orientation, *pixels);
  }
}

void describe(const TiffFile& file, const Picture& picture) {
  const auto set = [&](ttag_t tag, auto... values) {
    file.require(TIFFSetField(file.get(), tag, values...) != 0);
  };
  const Shape shape = picture.pixels.shape();
  const Type type = picture.pixels.type();
  const bool is_float = type == Type::float16 || type == Type::float32;
  set(TIFFTAG_IMAGEWIDTH, shape.width);
  set(TIFFTAG_IMAGELENGTH, shape.height);
  set(TIFFTAG_SAMPLESPERPIXEL, shape.channels);
  set(TIFFTAG_BITSPERSAMPLE, 8 * size_of(type));
  set(TIFFTAG_SAMPLEFORMAT, is_float
                                ? SAMPLEFORMAT_IEEEFP
                                : (type == Type::int16 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT));
  set(TIFFTAG_PHOTOMETRIC, shape.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  set(TIFFTAG_PREDICTOR, is_float ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
  constexpr std::int64_t kStripBytes = 256 << 10;
  set(TIFFTAG_ROWSPERSTRIP,
      static_cast<int>(divide_up(kStripBytes, shape.width * shape.channels * size_of(type))));
  const std::uint16_t straight = EXTRASAMPLE_UNASSALPHA;
  if (shape.channels % 2 == 0) set(TIFFTAG_EXTRASAMPLES, 1, &straight);
  if (!picture.icc_profile.empty())
    set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(picture.icc_profile.size()),
        picture.icc_profile.data());
}

Bytes encode(const Picture& picture) {
  const ImageView& pixels = picture.pixels;
  // The predictor works in place.
  Bytes row(static_cast<std::size_t>(pixels.width() * pixels.channels() * size_of(pixels.type())));
  Bytes content;
  {
    const TiffFile file(content, row.size() * unsigned(pixels.height()) > 4'000'000'000,
                        starts_with(picture.exif, "MM"));
    describe(file, picture);
    for (int y = 0; y < pixels.height(); ++y) {
      allow_interrupt();
      std::memcpy(row.data(), row_of(pixels, y), row.size());
      file.require(TIFFWriteScanline(file.get(), row.data(), unsigned(y), 0) > 0);
    }
    file.require(TIFFFlush(file.get()) != 0);
  }
  if (!picture.exif.empty()) add_exif_to_tiff(picture.exif, content);
  return content;
}

constexpr std::string_view kSignatures[] = {{"II*\0", 4}, {"MM\0*", 4}, {"II+\0", 4}, {"MM\0+", 4}};
constexpr std::string_view kExtensions[] = {".tif", ".tiff"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16, Type::int16, Type::float16, Type::float32};

}  // namespace

const FileFormat kTiff{.name = "tiff",
                       .signatures = kSignatures,
                       .extensions = kExtensions,
                       .types = kTypes,
                       .has_alpha = true,
                       .max_side = kMaxSide,
                       .decode = decode,
                       .encode = encode};

}  // namespace subtexel::io
