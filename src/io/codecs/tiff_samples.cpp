// Copies a TIFF's strips or tiles, whether interleaved or planar, into an interleaved image.
#include <algorithm>
#include <cstring>

#include "base/element.hpp"
#include "base/fail.hpp"
#include "base/interrupt.hpp"
#include "io/codecs/tiff_file.hpp"

namespace subtexel::io {
namespace {

template <class T>
T stored_as(const std::uint8_t* row, std::size_t index) {
  T value{};
  std::memcpy(&value, row + index * sizeof value, sizeof value);
  return value;
}

/// Reads samples that are not stored as the target's type. libtiff has already put those of a whole
/// number of bytes in the host's byte order.
struct SampleReader {
  [[nodiscard]] double operator()(const std::uint8_t* row, std::size_t index) const {
    if (format == SAMPLEFORMAT_IEEEFP) return stored_as<double>(row, index);
    if (format == SAMPLEFORMAT_INT)
      return bits == 8 ? stored_as<std::int8_t>(row, index) : stored_as<std::int32_t>(row, index);
    if (bits == 32) return stored_as<std::uint32_t>(row, index);
    unsigned value = 0;
    for (std::size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
      value = 2 * value + (row[bit / 8] >> (7 - bit % 8) & 1U);
    return value * scale;
  }

  unsigned bits;
  unsigned format;
  double scale;
};

// Writes `count` samples of `row` to target[0], target[step], target[2 * step] and so on.
template <class T>
void place_samples(const SampleReader& reader, const std::uint8_t* row, std::size_t count,
                   std::size_t step, T* target) {
  if (reader.bits != 8 * sizeof(T) || (sizeof(T) == 4 && reader.format != SAMPLEFORMAT_IEEEFP)) {
    for (std::size_t i = 0; i < count; ++i)
      target[i * step] = detail::from_double<T>(reader(row, i));
  } else {
    for (std::size_t i = 0; i < count; ++i) target[i * step] = stored_as<T>(row, i);
  }
}

}  // namespace

void read_tiff_samples(const TiffFile& file, const ImageView& target, bool are_indices) {
  TIFF* tiff = file.get();
  const auto width = unsigned(target.width());
  const auto height = unsigned(target.height());
  const auto channels = unsigned(target.channels());
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::uint16_t planes =
      file.field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? std::uint16_t(channels) : 1;
  const std::uint32_t columns = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width;
  const std::uint32_t rows =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), height);
  const unsigned bits = file.field(TIFFTAG_BITSPERSAMPLE);
  const std::size_t pitch = detail::divide_up(std::size_t{columns} * (channels / planes) * bits, 8);
  const auto size = static_cast<tmsize_t>(pitch * rows);
  const std::uint64_t decoded_pitch = tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
  if (decoded_pitch != pitch) {
    detail::fail(ErrorCode::file, "its rows decode to {} bytes, but its header promises {}",
                 decoded_pitch, pitch);
  }
  const ZeroedBytes piece = zeroed_bytes(pitch * rows);
  const double scale =
      are_indices || bits > 16 ? 1 : (bits <= 8 ? 255.0 : 65535.0) / ((1 << bits) - 1);
  const SampleReader reader{bits, file.field(TIFFTAG_SAMPLEFORMAT), scale};
  for (std::uint16_t plane = 0; plane < planes; ++plane) {
    for (std::uint32_t top = 0; top < height; top += rows) {
      for (std::uint32_t left = 0; left < width; left += columns) {
        const std::uint32_t used_rows = std::min(rows, height - top);
        detail::allow_interrupt();
        // The buffer starts as zeros, so it is cleared only for later pieces. Clearing it for the
        // first would commit all the memory that a damaged header claims.
        if (plane > 0 || top > 0 || left > 0) std::memset(piece.get(), 0, pitch * used_rows);
        file.expect_padding(!tiled && used_rows < file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP));
        file.require_clean([&] {
          const tmsize_t found =
              tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                          piece.get(), size)
                    : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), piece.get(),
                                           size);
          return found >= static_cast<tmsize_t>(pitch * used_rows);
        });
        detail::with_element<detail::TypeSet::filter>(target.type(), [&]<class T>(T) {
          for (std::uint32_t y = 0; y < used_rows; ++y) {
            place_samples(reader, piece.get() + y * pitch,
                          std::size_t{std::min(columns, width - left)} * channels / planes, planes,
                          reinterpret_cast<T*>(row_of(target, top + y)) +
                              std::size_t{left} * channels + plane);
          }
        });
      }
    }
  }
}

}  // namespace subtexel::io
