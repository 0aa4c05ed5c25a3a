// PNM, PFM and TIFF's samples are parsed here. The other formats test our use of their libraries.
#include "harness.hpp"
#include "io/metadata/exif.hpp"

namespace {

using namespace subtexel;

// The stored pixels, decoded into memory whose bytes all held `before`.
io::Bytes decoded_over(io::ByteSpan file, std::byte before) {
  io::Bytes pixels;
  io::format_with_content(file).decode(file, [&](const Metadata& header, int /*most_reduction*/) {
    const Shape shape = header.shape;
    const int bytes = shape.width * shape.height * shape.channels * size_of(header.type);
    pixels.assign(static_cast<std::size_t>(bytes), before);
    return ImageView::interleaved(pixels.data(), header.type, shape);
  });
  return pixels;
}

}  // namespace

void try_file(std::span<const std::byte> file) {
  constexpr std::int64_t kMostPixels = 1 << 14;
  const Metadata header = read_metadata(file);
  io::exif_for(header.exif, header.shape);
  const Image image = read(file, {.max_pixels = kMostPixels});
  require(image.view().shape() == header.shape && image.view().type() == header.type,
          "the metadata describes the pixels");
  require(decoded_over(file, std::byte{0}) == decoded_over(file, std::byte{255}),
          "the decoder writes every byte");
  if (header.format == "jpeg") read(file, {.max_pixels = kMostPixels, .draft = 2});
}
