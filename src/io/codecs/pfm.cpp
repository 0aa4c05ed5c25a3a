// Portable float maps: a text header, and then float32 rows from the bottom up. The sign of the
// header's scale gives the byte order, and its size is ignored.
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

void decode(ByteSpan file, const Destination& destination) {
  constexpr std::size_t kLongestHeader = 256;
  std::istringstream header(std::string(reinterpret_cast<const char*>(file.data()),
                                        std::min(file.size(), kLongestHeader)));
  header.imbue(std::locale::classic());
  std::string kind;
  Shape shape;
  double scale = 0;
  header >> kind >> shape.width >> shape.height >> scale;
  if (header.get() == '\r' && header.peek() == '\n') header.get();
  if (!header || scale == 0 || std::min(shape.width, shape.height) < 1 ||
      std::max(shape.width, shape.height) > kMaxSide)
    fail(ErrorCode::file, "the PFM header is damaged; it needs a width, a height and a scale");
  shape.channels = kind == "PF" ? 3 : 1;
  file = file.subspan(static_cast<std::size_t>(header.tellg()));
  const std::optional<ImageView> pixels =
      destination({.shape = shape, .type = Type::float32}, kNoReduction);
  if (!pixels) return;
  const std::size_t bytes = row_bytes(shape);
  if (file.size() / bytes < unsigned(shape.height)) fail(ErrorCode::file, "the file is cut short");
  for (int y = shape.height - 1; y >= 0; --y, file = file.subspan(bytes)) {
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

constexpr std::string_view kSignatures[] = {"Pf", "PF"};
constexpr std::string_view kExtensions[] = {".pfm"};
constexpr Type kTypes[] = {Type::float32};

}  // namespace

const FileFormat kPfm{.name = "pfm",
                      .signatures = kSignatures,
                      .extensions = kExtensions,
                      .types = kTypes,
                      .has_alpha = false,
                      .max_side = kMaxSide,
                      .decode = decode,
                      .encode = encode};

}  // namespace subtexel::io
