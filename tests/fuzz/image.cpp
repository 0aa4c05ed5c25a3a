// PNM, PFM, BMP, PNG's chunks, JPEG's segments, and TIFF's pages and samples are parsed here. For
// the rest, this tests our use of the formats' libraries.
#include "harness.hpp"
#include "io/decode.hpp"
#include "io/metadata/carried.hpp"
#include "subtexel/warning.hpp"

namespace {

using namespace subtexel;

constexpr std::int64_t kMostPixels = 1 << 14;

// The stored pixels, decoded into memory whose bytes all held `before`.
io::Bytes decoded_over(io::ByteSpan file, const MetadataOptions& which, std::byte before) {
  io::Bytes pixels;
  io::decode(file, {which.page, which.palette == Palette::indices}, [&](const Metadata& header) {
    const Shape shape = header.shape;
    const int bytes = shape.width * shape.height * shape.channels * size_of(header.type);
    pixels.assign(static_cast<std::size_t>(bytes), before);
    return ImageView::interleaved(pixels.data(), header.type, shape);
  });
  return pixels;
}

void try_page(io::ByteSpan file, const MetadataOptions& which) {
  const Metadata header = read_metadata(file, which);
  ReadOptions options{.max_pixels = kMostPixels, .page = which.page, .palette = which.palette};
  options.damaged = Damaged::recover;
  const Image image = read(file, options);
  require(image.view().shape() == header.shape && image.view().type() == header.type,
          "the metadata describes the pixels");
  require(decoded_over(file, which, std::byte{0}) == decoded_over(file, which, std::byte{255}),
          "the decoder writes every byte");
}

}  // namespace

void try_file(std::span<const std::byte> file) {
  // libheif is not ours, and heif_boxes.cpp has a harness of its own.
  if (io::kHeic.recognises(file) && !io::kAvif.recognises(file)) return;
  const WarningScope ignoring([](std::string_view /*message*/) {});
  const Metadata header = read_metadata(file);
  io::carried_over(header, io::kJpeg, header.shape);
  try_page(file, {});
  read(file, {.color = Color::srgb, .max_pixels = kMostPixels, .draft = 2, .target = Format::rgba});
  if (header.pages > 1) try_page(file, {.page = std::min(header.pages - 1, 3)});
  try_page(file, {.palette = Palette::indices});
}
