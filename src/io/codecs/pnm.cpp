// Netpbm's bitmaps, grey maps and pixmaps: P1 to P3 as text, and P4 to P6 as bytes.
#include <algorithm>
#include <bit>
#include <charconv>

#include "base/fail.hpp"
#include "base/integers.hpp"
#include "base/interrupt.hpp"
#include "io/formats.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

[[noreturn]] void fail_as_cut() { throw Damage("the PNM data is cut short"); }

class Cursor {
 public:
  explicit Cursor(ByteSpan bytes)
      : rest_(reinterpret_cast<const char*>(bytes.data()), bytes.size()) {}

  /// Skips blanks and comments, and reads a number of at most `longest` digits. The limit is for P1
  /// bitmaps, whose pixels are single digits that need no separator.
  int number(std::size_t longest = std::string_view::npos) {
    for (skip(rest_.find_first_not_of(" \t\n\v\f\r")); rest_.starts_with('#');
         skip(rest_.find_first_not_of(" \t\n\v\f\r"))) {
      skip(rest_.find_first_of("\n\r"));
    }
    if (rest_.empty()) fail_as_cut();
    int value = 0;
    const std::string_view text = rest_.substr(0, longest);
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || value < 0)
      throw Damage("the PNM data has text where a number belongs, or one too large");
    skip(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  /// Returns the binary pixels, which should take `bytes`. One white-space character separates them
  /// from the header. CRLF counts as that separator only if exactly `bytes` follow it.
  ByteSpan raster(std::size_t bytes) {
    skip(rest_.starts_with("\r\n") && rest_.size() == bytes + 2 ? 2 : 1);
    return span_at(rest_.data(), rest_.size());
  }

 private:
  void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view rest_;
};

template <class T, class Next>
void fill_scaled(const ImageView& pixels, unsigned top, const Next& next) {
  constexpr unsigned kWhite = std::numeric_limits<T>::max();
  for (int y = 0; y < pixels.height(); ++y) {
    detail::allow_interrupt();
    T* row = reinterpret_cast<T*>(row_of(pixels, y));
    for (int i = 0; i < pixels.width() * pixels.channels(); ++i) {
      const auto value = static_cast<unsigned>(next(i, y));
      if (value > top)
        throw Damage("the PNM data holds {}, which is above its maximum of {}", value, top);
      row[i] = static_cast<T>(top == kWhite ? value : (value * kWhite + top / 2) / top);
    }
  }
}

void decode(ByteSpan file, const DecodeOptions& /*options*/, const Destination& destination) {
  const int kind = static_cast<char>(file[1]) - '0';
  const bool is_bitmap = kind % 3 == 1;
  Cursor cursor(file.subspan(2));
  const Shape shape{cursor.number(), cursor.number(), kind % 3 == 0 ? 3 : 1};
  const int top = is_bitmap ? 1 : cursor.number();
  if (std::min({shape.width, shape.height, top}) < 1 ||
      std::max(shape.width, shape.height) > kMaxSide || top > 65535) {
    fail(ErrorCode::file,
         "the PNM header says {}x{} with values up to {}; sides are 1 to {}, and that maximum 1 to "
         "65535",
         shape.width, shape.height, top, kMaxSide);
  }
  const Type type = top > 255 ? Type::uint16 : Type::uint8;
  FileHeader header(shape, type);
  header.bits = static_cast<int>(std::bit_width(unsigned(top)));
  const std::optional<ImageView> pixels = destination(std::move(header));
  if (!pixels) return;
  const auto fill = [&](const auto& next) {
    type == Type::uint8 ? fill_scaled<std::uint8_t>(*pixels, unsigned(top), next)
                        : fill_scaled<std::uint16_t>(*pixels, unsigned(top), next);
  };
  // In a bitmap, 1 is black.
  if (kind <= 3)
    return fill([&](int, int) { return is_bitmap ? cursor.number(1) ^ 1 : cursor.number(); });
  const std::int64_t pitch = is_bitmap ? detail::divide_up(shape.width, 8) : pixels->strides().row;
  const ByteSpan raster = cursor.raster(static_cast<std::size_t>(pitch * shape.height));
  const std::int64_t whole_rows = std::ssize(raster) / pitch;
  fill([&](int i, int y) {
    if (y >= whole_rows) fail_as_cut();
    const unsigned char* row = c_bytes(raster) + y * pitch;
    if (is_bitmap) return (row[i / 8] >> (7 - i % 8) & 1) ^ 1;
    return type == Type::uint8 ? int{row[i]} : row[2 * i] << 8 | row[2 * i + 1];
  });
}

Bytes encode(const Picture& picture) {
  const Shape shape = picture.pixels.shape();
  const int size = size_of(picture.pixels.type());
  const std::string header = fmt::format("P{}\n{} {}\n{}\n", shape.channels == 3 ? 6 : 5,
                                         shape.width, shape.height, size == 1 ? 255 : 65535);
  Bytes file = bytes_from(header.data(), header.size());
  for (int y = 0; y < shape.height; ++y) {
    const auto* row = reinterpret_cast<const std::byte*>(row_of(picture.pixels, y));
    file.insert(file.end(), row, row + shape.width * shape.channels * size);
  }
  for (std::size_t i = header.size(); size == 2 && i < file.size(); i += 2)
    std::swap(file[i], file[i + 1]);
  return file;
}

bool recognises(ByteSpan head) {
  const std::string_view start = text_of(head).substr(0, 2);
  return start >= "P1" && start <= "P6";
}

constexpr std::string_view kExtensions[] = {".pnm", ".ppm", ".pgm", ".pbm"};
constexpr Type kTypes[] = {Type::uint8, Type::uint16};

}  // namespace

const FileFormat kPnm{.name = "pnm",
                      .recognises = recognises,
                      .extensions = kExtensions,
                      .decode = decode,
                      .encode = encode,
                      .holds = {.types = kTypes, .bits = 16, .metadata = false}};

}  // namespace subtexel::io
