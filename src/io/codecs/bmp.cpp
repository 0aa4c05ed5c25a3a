// Reading Windows' and OS/2's bitmaps. All numbers are little-endian, rows are padded to 4 bytes,
// and they run from the bottom up unless the height is negative.
#include <bit>
#include <utility>

#include "base/fail.hpp"
#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "io/channels.hpp"
#include "io/metadata/exif.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

// The information header follows the 14-byte file header, and its size tells its version.
constexpr std::size_t kFileHeaderBytes = 14;
constexpr std::uint64_t kCoreBytes = 12;
constexpr std::uint64_t kPlainBytes = 40;
constexpr std::uint64_t kWithAlphaBytes = 56;
constexpr std::uint64_t kWithProfileBytes = 124;
constexpr std::uint64_t kHeaderSizes[] = {kCoreBytes,      16, kPlainBytes, 52,
                                          kWithAlphaBytes, 64, 108,         kWithProfileBytes};

enum Compression { kNone = 0, kRuns8 = 1, kRuns4 = 2, kMasks = 3, kMasksWithAlpha = 6 };

[[noreturn]] void fail_as_cut() { throw Damage("the BMP data is cut short"); }

/// One channel's bits within a pixel.
struct Mask {
  explicit Mask(std::uint64_t bits)
      : shift(bits == 0 ? 0 : std::countr_zero(bits)), top(bits >> shift) {}

  /// The channel's value in `pixel`, scaled to 0..white. It rounds down, as Pillow does.
  [[nodiscard]] std::uint64_t level_in(std::uint64_t pixel, std::uint64_t white) const {
    const std::uint64_t value = pixel >> shift & top;
    return top == white || top == 0 ? value : value * white / top;
  }

  int shift;
  std::uint64_t top;
};

class Bitmap {
 public:
  explicit Bitmap(ByteSpan file)
      : after_header_(tail(file, kFileHeaderBytes)),
        info_(slice(after_header_, 0, little_endian(after_header_, 0, 4))),
        is_core_(info_.size() == kCoreBytes),
        bits_(static_cast<int>(little_endian(info_, is_core_ ? 10 : 14, 2))),
        compression_(field(16)) {
    if (info_.empty()) fail_as_cut();
    check_kind();
    std::uint64_t tables = info_.size();
    if (bits_ > 8) {
      read_masks();
      if (info_.size() == kPlainBytes && compression_ != kNone) tables += 4 * masks_.size();
    } else {
      tables += read_palette();
    }
    // Some writers leave the offset of the pixels at 0, or forget to count the palette in it. The
    // pixels then follow the palette or the masks directly.
    const std::uint64_t stated = little_endian(file, 10, 4);
    data_ =
        tail(file, stated > kFileHeaderBytes + info_.size() ? stated : kFileHeaderBytes + tables);
  }

  [[nodiscard]] FileHeader header(bool wants_indices) const {
    const bool is_deep = std::ranges::any_of(masks_, [](Mask mask) { return mask.top > 255; });
    const bool gives_indices = wants_indices && !palette_.empty() && !is_grey();
    const int channels =
        bits_ > 8 ? static_cast<int>(masks_.size()) : (gives_indices || is_grey() ? 1 : 3);
    FileHeader header(checked_shape(side(0), std::abs(side(1)), channels),
                      is_deep ? Type::uint16 : Type::uint8);
    if (gives_indices) header.palette = palette_;
    header.resolution = resolution_from_metres(field(24), field(28));
    if (info_.size() == kWithProfileBytes && starts_with(tail(info_, 56), "DEBM"))
      header.icc_profile = bytes_from(slice(after_header_, field(112), field(116)));
    return header;
  }

  void read_pixels(const ImageView& target, bool gives_indices) const {
    const ImageView pixels = side(1) < 0 ? target : target.flipped_vertically();
    const int channels = pixels.channels();
    const auto put_index = [&](std::size_t x, int y, unsigned index) {
      PaletteColor value{std::uint8_t(index)};
      if (!gives_indices) value = index < palette_.size() ? palette_[index] : PaletteColor();
      put_colour(value, channels, row_of(pixels, y) + x * unsigned(channels));
    };
    if (compression_ == kRuns8 || compression_ == kRuns4)
      return read_runs(pixels.shape(), put_index);
    const auto width = static_cast<std::size_t>(pixels.width());
    const auto bits = static_cast<unsigned>(bits_);
    const std::size_t used = detail::divide_up(width * bits, 8);
    for (int y = 0; y < pixels.height(); ++y) {
      detail::allow_interrupt();
      const ByteSpan row = slice(data_, unsigned(y) * detail::round_up(used, 4), used);
      if (row.empty()) fail_as_cut();
      if (bits <= 8) {
        for (std::size_t x = 0; x < width; ++x)
          put_index(x, y,
                    c_bytes(row)[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1U << bits) - 1));
      } else if (compression_ == kNone && bits > 16) {
        unsigned char* rgb = row_of(pixels, y);
        for (std::size_t x = 0; x < width; ++x)
          std::reverse_copy(c_bytes(row) + x * (bits / 8), c_bytes(row) + x * (bits / 8) + 3,
                            rgb + 3 * x);
      } else if (pixels.type() == Type::uint8) {
        unmask(row, row_of(pixels, y));
      } else {
        unmask(row, reinterpret_cast<std::uint16_t*>(row_of(pixels, y)));
      }
    }
  }

 private:
  /// The 4-byte field at `offset` in the information header, or 0 if this version lacks it.
  [[nodiscard]] std::uint64_t field(std::uint64_t offset) const {
    return little_endian(info_, offset, 4);
  }

  [[nodiscard]] std::int64_t side(unsigned axis) const {
    if (is_core_) return static_cast<std::int64_t>(little_endian(info_, 4 + 2 * axis, 2));
    return static_cast<std::int32_t>(field(4 + 4 * axis));
  }

  void check_kind() const {
    const bool has_masks = bits_ == 16 || bits_ == 32;
    const bool is_known =
        compression_ == kNone
            ? has_masks || bits_ == 24 || (bits_ <= 8 && std::has_single_bit(unsigned(bits_)))
        : compression_ == kRuns8 ? bits_ == 8
        : compression_ == kRuns4
            ? bits_ == 4
            : has_masks && (compression_ == kMasks || compression_ == kMasksWithAlpha);
    if (is_known) return;
    fail(ErrorCode::file, "the BMP has {} bits a pixel with compression {}, which cannot be read",
         bits_, compression_);
  }

  // The masks lie 40 bytes after the start of the information header, whether they are a part of
  // that header or follow it.
  void read_masks() {
    if (compression_ == kNone) {
      masks_ = bits_ == 16 ? std::vector{Mask(0x7C00), Mask(0x3E0), Mask(0x1F)}
                           : std::vector{Mask(0xFF0000), Mask(0xFF00), Mask(0xFF)};
      return;
    }
    const bool may_have_alpha = compression_ == kMasksWithAlpha || info_.size() >= kWithAlphaBytes;
    for (unsigned c = 0; c < (may_have_alpha ? 4 : 3); ++c) {
      const std::uint64_t bits = little_endian(after_header_, kPlainBytes + 4 * c, 4);
      if (c < 3 || bits != 0) masks_.emplace_back(bits);
    }
  }

  // Returns the number of bytes that the palette takes in the file.
  std::uint64_t read_palette() {
    const std::uint64_t entry_bytes = is_core_ ? 3 : 4;
    const std::uint64_t all = 1U << bits_;
    const std::uint64_t count = field(32) == 0 ? all : std::min(field(32), all);
    const ByteSpan table = slice(after_header_, info_.size(), count * entry_bytes);
    if (table.empty()) fail_as_cut();
    for (const unsigned char* entry = c_bytes(table); palette_.size() < count; entry += entry_bytes)
      palette_.push_back({entry[2], entry[1], entry[0], 255});
    return table.size();
  }

  // BMP stores grey as a palette of all levels in order, or of black and white.
  [[nodiscard]] bool is_grey() const {
    const std::size_t step = palette_.size() == 2 ? 255 : 1;
    for (std::size_t index = 0; index < palette_.size(); ++index) {
      const auto level = static_cast<std::uint8_t>(index * step);
      if (palette_[index] != PaletteColor{level, level, level, 255}) return false;
    }
    return !palette_.empty();
  }

  template <class T>
  void unmask(ByteSpan row, T* target) const {
    const auto bytes = static_cast<std::size_t>(bits_ / 8);
    for (std::size_t at = 0; at < row.size(); at += bytes) {
      const std::uint64_t pixel = little_endian(row, at, bytes);
      for (const Mask& mask : masks_)
        *target++ = static_cast<T>(mask.level_in(pixel, std::numeric_limits<T>::max()));
    }
  }

  // Decodes RLE8 and RLE4, which consist of pairs of bytes. A count above 0 repeats the value after
  // it. After a count of 0, the second byte ends the row (0), ends the image (1), announces a jump
  // (2), or counts the literal values that follow, padded to 2 bytes. Skipped pixels have index 0.
  template <class Put>
  void read_runs(Shape shape, const Put& put_index) const {
    const auto width = static_cast<std::size_t>(shape.width);
    for (int y = 0; y < shape.height; ++y) {
      detail::allow_interrupt();
      for (std::size_t x = 0; x < width; ++x) put_index(x, y, 0);
    }
    ByteSpan rest = data_;
    const auto take = [&](std::size_t count) {
      if (rest.size() < count) fail_as_cut();
      return c_bytes(std::exchange(rest, tail(rest, count)));
    };
    std::size_t x = 0;
    for (int y = 0; y < shape.height && (x < width || y + 1 < shape.height);) {
      detail::allow_interrupt();
      const unsigned char* pair = take(2);
      const auto put_run = [&](unsigned count, const unsigned char* values, bool repeats) {
        for (unsigned i = 0; i < count && x < width; ++i) {
          const unsigned byte = values[repeats ? 0 : i * unsigned(bits_) / 8];
          put_index(x++, y, bits_ == 8 ? byte : (i % 2 == 0 ? byte >> 4 : byte & 15));
        }
      };
      if (pair[0] > 0) {
        put_run(pair[0], pair + 1, true);
      } else if (pair[1] == 0) {
        x = 0;
        ++y;
      } else if (pair[1] == 1) {
        return;
      } else if (pair[1] == 2) {
        const unsigned char* jump = take(2);
        x += jump[0];
        y += jump[1];
      } else {
        put_run(pair[1], take(2 * detail::divide_up(std::size_t{pair[1]} * unsigned(bits_), 16)),
                false);
      }
    }
  }

  ByteSpan after_header_;
  ByteSpan info_;
  bool is_core_;
  int bits_;
  std::uint64_t compression_;
  std::vector<Mask> masks_;  // red, green, blue and any alpha
  std::vector<PaletteColor> palette_;
  ByteSpan data_;
};

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  const Bitmap bitmap(file);
  const FileHeader header = bitmap.header(options.wants_indices);
  if (const auto pixels = destination(header)) bitmap.read_pixels(*pixels, !header.palette.empty());
}

bool recognises(ByteSpan head) {
  return starts_with(head, "BM") &&
         std::ranges::count(kHeaderSizes, little_endian(head, kFileHeaderBytes, 4)) > 0;
}

constexpr std::string_view kExtensions[] = {".bmp"};

}  // namespace

const FileFormat kBmp{
    .name = "bmp", .recognises = recognises, .extensions = kExtensions, .decode = decode};

}  // namespace subtexel::io
