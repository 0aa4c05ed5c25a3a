// Portable float maps: a text header, and then float32 rows from the bottom up. A negative scale in
// the header means little-endian, and a positive one big-endian. The scale's magnitude is ignored.
#include <algorithm>
#include <bit>
#include <cstring>
#include <sstream>

#include "base/fail.hpp"
#include "io/formats.hpp"

namespace subtexel::io {
namespace {

using detail::fail;

static_assert(std::endian::native == std::endian::little);

std::size_t row_bytes(Shape shape) {
  return sizeof(float) * unsigned(shape.width * shape.channels);
}

// Finds the start of the floats, which take `bytes`. They normally follow the line of the scale,
// which may end in blanks. A few writers put one blank and no line end. Since a float may begin
// with any byte, that case is recognised by the file's length.
ByteSpan raster_in(ByteSpan after_scale, std::size_t bytes) {
  const std::string_view text = text_of(after_scale);
  if (text.size() == bytes + 1) return tail(after_scale, 1);
  const std::size_t end = text.find_first_not_of(" \t\r");
  if (end == std::string_view::npos || text[end] != '\n')
    fail(ErrorCode::file, "the PFM header is damaged; its line must end after the scale");
  // Blank lines may follow the header, and only the file's length can tell them from floats. If the
  // file ends in a line break, the spare bytes may lie at its end instead, so none are skipped.
  const std::size_t spare = text.size() - std::min(bytes, text.size());
  const bool has_blank_lines =
      spare > end && !text.ends_with('\n') && text.find_first_not_of(" \t\r\n") >= spare;
  return tail(after_scale, has_blank_lines ? spare : end + 1);
}

void decode(ByteSpan file, const DecodeOptions& /*options*/, const Destination& destination) {
  constexpr std::size_t kLongestHeader = 256;
  std::istringstream header(std::string(reinterpret_cast<const char*>(file.data()),
                                        std::min(file.size(), kLongestHeader)));
  header.imbue(std::locale::classic());
  std::string kind;
  Shape shape;
  double scale = 0;
  header >> kind >> shape.width >> shape.height >> scale;
  if (!header.good() || scale == 0 || std::min(shape.width, shape.height) < 1 ||
      std::max(shape.width, shape.height) > kMaxSide)
    fail(ErrorCode::file, "the PFM header is damaged; it needs a width, a height and a scale");
  shape.channels = kind == "PF" ? 3 : 1;
  const std::optional<ImageView> pixels = destination(FileHeader(shape, Type::float32));
  if (!pixels) return;
  const std::size_t bytes = row_bytes(shape);
  file = raster_in(tail(file, static_cast<std::size_t>(header.tellg())),
                   bytes * unsigned(shape.height));
  for (int y = shape.height - 1; y >= 0; --y, file = file.subspan(bytes)) {
    if (file.size() < bytes) throw Damage("the file is cut short");
    unsigned char* row = row_of(*pixels, y);
    std::memcpy(row, file.data(), bytes);
    for (std::size_t i = 0; scale > 0 && i < bytes; i += sizeof(float))
      std::reverse(row + i, row + i + sizeof(float));
  }
}

Bytes encode(const Picture& picture) {
  const Shape shape = picture.pixels.shape();
  const std::string header =
      fmt::format("P{}\n{} {}\n-1.0\n", shape.channels == 3 ? 'F' : 'f', shape.width, shape.height);
  Bytes file = bytes_from(header.data(), header.size());
  for (int y = shape.height - 1; y >= 0; --y) {
    const auto* row = reinterpret_cast<const std::byte*>(row_of(picture.pixels, y));
    file.insert(file.end(), row, row + row_bytes(shape));
  }
  return file;
}

bool recognises(ByteSpan head) { return starts_with(head, "Pf") || starts_with(head, "PF"); }

constexpr std::string_view kExtensions[] = {".pfm"};
constexpr Type kTypes[] = {Type::float32};

}  // namespace

const FileFormat kPfm{.name = "pfm",
                      .recognises = recognises,
                      .extensions = kExtensions,
                      .decode = decode,
                      .encode = encode,
                      .holds = {.types = kTypes, .bits = 32, .metadata = false}};

}  // namespace subtexel::io
