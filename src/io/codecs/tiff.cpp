// Reading TIFF, through libtiff: what its samples mean.
#include <algorithm>
#include <cmath>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/warn.hpp"
#include "io/channels.hpp"
#include "io/codecs/tiff_file.hpp"
#include "io/codecs/tiff_pages.hpp"
#include "io/metadata/profile.hpp"
#include "io/metadata/tiff_directory.hpp"
#include "subtexel/names.hpp"

namespace subtexel::io {
namespace {

using namespace detail;

enum class Kind { plain, palette, inks, lab, by_libtiff };
enum class TiffAlpha { none, straight, associated };

/// What the samples of a pixel mean. Its colours come first, then any alpha, and then other bands.
struct Samples {
  int photometric;
  int count;
  Kind kind = Kind::by_libtiff;
  int colours = 0;
  TiffAlpha alpha = TiffAlpha::none;

  [[nodiscard]] int extras() const { return count - colours; }
};

// Without a PhotometricInterpretation tag, a 1-bit image is taken for a fax, in which 0 is white.
// Any other image is taken for grey or RGB, by its number of samples.
int photometric_of(const TiffFile& file) {
  std::uint16_t stated = 0;
  if (TIFFGetField(file.get(), TIFFTAG_PHOTOMETRIC, &stated) != 0) return stated;
  if (file.field(TIFFTAG_BITSPERSAMPLE) == 1) return PHOTOMETRIC_MINISWHITE;
  return file.field(TIFFTAG_SAMPLESPERPIXEL) < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
}

// `marks_extras` is whether the file itself has an ExtraSamples tag. libtiff cannot tell us, since
// it makes one up if it is missing.
Samples samples_of(const TiffFile& file, bool marks_extras) {
  Samples samples{photometric_of(file), file.field(TIFFTAG_SAMPLESPERPIXEL)};
  const int bits = file.field(TIFFTAG_BITSPERSAMPLE);
  const auto take = [&](Kind kind, int colours) {
    if (samples.count < colours) return;
    samples.kind = kind;
    samples.colours = colours;
  };
  switch (samples.photometric) {
    case PHOTOMETRIC_RGB: take(Kind::plain, samples.count < 3 ? 1 : 3); break;
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK: take(Kind::plain, 1); break;
    case PHOTOMETRIC_SEPARATED: take(Kind::inks, 4); break;
    case PHOTOMETRIC_PALETTE:
      if (samples.count == 1 || bits == 8) take(Kind::palette, 1);
      break;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
      if (bits == 8 || bits == 16) take(Kind::lab, 3);
      break;
    default: break;
  }
  if (samples.kind == Kind::by_libtiff) samples.colours = samples.count;
  std::uint16_t marked = 0;
  std::uint16_t* meanings = nullptr;
  TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &marked, &meanings);
  if (samples.extras() == 0) return samples;
  // OpenCV writes RGBA without the tag.
  const bool is_bare_rgba = !marks_extras && samples.colours == 3 && samples.count == 4;
  const int first = marked == samples.extras() ? meanings[0] : EXTRASAMPLE_UNSPECIFIED;
  if (first == EXTRASAMPLE_ASSOCALPHA) samples.alpha = TiffAlpha::associated;
  if (first == EXTRASAMPLE_UNASSALPHA || is_bare_rgba) samples.alpha = TiffAlpha::straight;
  return samples;
}

// The narrowest type that holds the samples. Those of over 16 bits become float32, without scaling.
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

std::vector<PaletteColor> palette_of(const TiffFile& file) {
  std::uint16_t* map[3] = {};
  file.require(TIFFGetField(file.get(), TIFFTAG_COLORMAP, map, map + 1, map + 2) != 0);
  std::vector<PaletteColor> palette(std::size_t{1} << file.field(TIFFTAG_BITSPERSAMPLE));
  // Old writers put 8-bit values in the 16-bit map.
  const bool is_deep = std::ranges::any_of(map, [&](const std::uint16_t* curve) {
    return *std::max_element(curve, curve + palette.size()) > 255;
  });
  for (std::size_t index = 0; index < palette.size(); ++index) {
    const auto level = [&](int c) { return std::uint8_t(map[c][index] >> (is_deep ? 8 : 0)); };
    palette[index] = {level(0), level(1), level(2), 255};
  }
  return palette;
}

ByteSpan profile_of(const TiffFile& file) {
  std::uint32_t size = 0;
  void* profile = nullptr;
  const bool is_there = TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &size, &profile) != 0;
  return is_there ? span_at(profile, size) : ByteSpan();
}

FileHeader header_of(const TiffFile& file, const Samples& samples, bool gives_indices) {
  const auto width = file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH);
  const auto height = file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (samples.count > kMostBands) {
    fail(ErrorCode::file, "the image is {}x{} with {} channels, past the limit of {} channels",
         width, height, samples.count, kMostBands);
  }
  const Type stored = type_of(file);
  if (samples.kind != Kind::plain && !is_unsigned(stored))
    fail(ErrorCode::file, "its {} samples are not grey or RGB; save it as RGB", name_of(stored));
  const bool is_as_stored = samples.kind == Kind::plain || gives_indices;
  FileHeader header(
      checked_shape(width, height, is_as_stored ? samples.count : 3 + samples.extras()),
      is_as_stored ? stored : Type::uint8);
  if (samples.kind != Kind::palette) header.bits = file.field(TIFFTAG_BITSPERSAMPLE);
  header.extra_bands = samples.extras() - (samples.alpha == TiffAlpha::none ? 0 : 1);
  if (gives_indices) header.palette = palette_of(file);
  if (samples.kind == Kind::inks) {
    header.losses.emplace("CMYK inks");
  } else if (samples.kind == Kind::lab) {
    header.losses.emplace("Lab values");
  } else {
    header.icc_profile = bytes_from(profile_of(file));
  }
  return header;
}

// Refuses tiles that are far larger than the image. A whole tile or strip is decoded at once,
// however little of it the image uses, so a small image could otherwise demand a huge buffer.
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

// Reports an uncompressed strip or tile that has too few bytes. libtiff would ignore its stated
// length, and read whatever follows it as pixels.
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
    return file.damage().add(
        Damage("the TIFF data is damaged or cut short ({} {} has {} of its {} bytes)",
               tiled ? "tile" : "strip", piece, stored, needed));
  }
}

// Divides the colours by alpha, which is channel number `alpha`. Some writers mark straight alpha
// as associated (premultiplied). So an integer image is left as it is if any colour exceeds its
// alpha by more than 1.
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

// Reads all samples, and converts associated alpha to straight and MinIsWhite to 0 for black.
void read_straight(const TiffFile& file, const Samples& samples, const ImageView& pixels) {
  read_tiff_samples(file, pixels, samples.kind == Kind::palette);
  if (pixels.type() == Type::int16) return;
  const auto channels = static_cast<std::size_t>(pixels.channels());
  with_element(pixels.type(), [&]<class T>(T) {
    const std::span<T> elements = elements_of<T>(pixels);
    const bool is_inverted = samples.photometric == PHOTOMETRIC_MINISWHITE;
    for (std::size_t i = 0; is_inverted && i < elements.size(); i += channels)
      elements[i] = from_float<T>(kFullScale<T> - to_float(elements[i]));
    const bool is_linear = samples.kind == Kind::plain || samples.kind == Kind::inks;
    if (samples.alpha == TiffAlpha::associated && is_linear)
      unpremultiply(elements, channels, static_cast<std::size_t>(samples.colours));
  });
}

// float32 has every integer only up to 2^24.
void warn_of_rounding(const TiffFile& file, const ImageView& pixels) {
  if (pixels.type() != Type::float32 || file.field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP)
    return;
  if (std::ranges::any_of(elements_of<float>(pixels),
                          [](float it) { return std::abs(it) >= 0x1p24F; }))
    warn("its 32-bit integers are read as float32, which rounds those beyond 16,777,216");
}

// CIELab stores a and b in two's complement, in units of 1/256 at 16 bits. ICCLab stores them with
// 128 added, which is what lab_to_srgb() takes, so CIELab is converted to that first.
void lab_to_rgb(const Samples& samples, const ImageView& colours, const ImageView& rgb) {
  const Image lab = converted(colours, Type::uint16);
  const std::span<std::uint16_t> values = elements_of<std::uint16_t>(lab);
  for (std::size_t i = 0; samples.photometric == PHOTOMETRIC_CIELAB && i < values.size(); ++i) {
    if (i % 3 == 0) continue;
    const int shifted = (values[i] ^ 0x8000) & (colours.type() == Type::uint8 ? 0xFF00 : 0xFFFF);
    values[i] = static_cast<std::uint16_t>(std::min(shifted + shifted / 256, 0xFFFF));
  }
  lab_to_srgb(lab, rgb);
}

void read_as_rgb(const TiffFile& file, const Samples& samples, const ImageView& pixels) {
  const Image stored(type_of(file), {pixels.width(), pixels.height(), samples.count});
  read_straight(file, samples, stored);
  const ImageView colours = stored.view().sliced_channels(0, samples.colours);
  std::optional<Image> packed;
  if (samples.extras() > 0) packed.emplace(Type::uint8, Shape{pixels.width(), pixels.height(), 3});
  const ImageView& rgb = packed ? packed->view() : pixels;
  if (samples.kind == Kind::palette) {
    look_up(palette_of(file), colours, rgb);
  } else if (samples.kind == Kind::lab) {
    lab_to_rgb(samples, colours, rgb);
  } else {
    const Image inks = converted(colours, Type::uint8);
    for (std::uint8_t& ink : elements_of<std::uint8_t>(inks)) ink ^= 255;
    inks_to_srgb(profile_of(file), inks, rgb);
  }
  if (!packed) return;
  convert_channels(rgb, pixels.sliced_channels(0, 3));
  convert_channels(stored.view().sliced_channels(samples.colours, samples.extras()),
                   pixels.sliced_channels(3, samples.extras()));
}

// Reads YCbCr and the remaining kinds through libtiff's RGBA interface. Asking it for the file's
// own orientation leaves the rows as stored.
void read_by_libtiff(const TiffFile& file, const ImageView& rgb) {
  const int orientation = std::clamp<int>(file.field(TIFFTAG_ORIENTATION), 1, 8);
  const auto width = unsigned(rgb.width());
  const auto height = unsigned(rgb.height());
  const ZeroedBytes raster = zeroed_bytes(sizeof(std::uint32_t) * width * height);
  file.expect_padding(true);
  file.require_clean([&] {
    return TIFFReadRGBAImageOriented(file.get(), width, height,
                                     reinterpret_cast<std::uint32_t*>(raster.get()), orientation,
                                     file.damage().recovers() ? 0 : 1) != 0;
  });
  const ImageView rgba =
      ImageView::interleaved(raster.get(), Type::uint8, {rgb.width(), rgb.height(), 4});
  convert_channels(rgba, rgb, Format::rgb);
}

void decode(ByteSpan content, const DecodeOptions& options, const Destination& destination) {
  const std::vector<std::uint64_t> pages = tiff_pages(content);
  check_page(options.page, static_cast<int>(pages.size()));
  const std::uint64_t directory = pages[static_cast<std::size_t>(options.page)];
  const TiffFile file(content, directory, options.recovers);
  const Samples samples =
      samples_of(file, TiffReader(content).find(directory, TIFFTAG_EXTRASAMPLES).has_value());
  const bool gives_indices =
      options.wants_indices && samples.kind == Kind::palette && samples.count == 1;
  FileHeader header = header_of(file, samples, gives_indices);
  header.pages = static_cast<int>(pages.size());
  read_tiff_metadata(content, directory, header);
  const std::optional<ImageView> pixels = destination(std::move(header));
  if (!pixels) return;
  check_pieces(file, pixels->shape());
  check_raw_lengths(file, pixels->shape());
  if (samples.kind == Kind::plain || gives_indices) {
    read_straight(file, samples, *pixels);
    warn_of_rounding(file, *pixels);
  } else if (samples.kind == Kind::by_libtiff) {
    read_by_libtiff(file, *pixels);
  } else {
    read_as_rgb(file, samples, *pixels);
  }
  file.damage().finish();
}

bool recognises(ByteSpan head) {
  using namespace std::string_view_literals;
  return has_tiff_header(head) || starts_with(head, "II+\0"sv) || starts_with(head, "MM\0+"sv);
}

constexpr std::string_view kExtensions[] = {".tif", ".tiff"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16, Type::int16, Type::float16, Type::float32};

}  // namespace

const FileFormat kTiff{.name = "tiff",
                       .recognises = recognises,
                       .extensions = kExtensions,
                       .decode = decode,
                       .encode = encode_tiff,
                       .holds = {.types = kTypes,
                                 .bits = 32,
                                 .alpha = true,
                                 .bands = true,
                                 .palettes = Capacity::Palettes::opaque,
                                 .dots_per_inch = UINT32_MAX}};

}  // namespace subtexel::io
