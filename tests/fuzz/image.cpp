// PNM, PFM and TIFF's samples are parsed here. The other formats test our use of their libraries.
#include "harness.hpp"
#include "io/exif.hpp"

void try_file(std::span<const std::byte> file) {
  using namespace subtexel;
  constexpr std::int64_t kMostPixels = 1 << 14;
  const Metadata header = read_metadata(file);
  io::exif_for(header.exif, header.shape);
  const Image image = read(file, {.max_pixels = kMostPixels});
  require(image.view().shape() == header.shape && image.view().type() == header.type,
          "the metadata describes the pixels");
  if (header.format == "jpeg") read(file, {.max_pixels = kMostPixels, .draft = 2});
}
