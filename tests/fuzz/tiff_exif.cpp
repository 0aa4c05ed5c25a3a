#include "io/metadata/tiff_exif.hpp"
#include "harness.hpp"

void try_file(std::span<const std::byte> file) {
  using namespace subtexel::io;
  const Bytes exif = exif_of_tiff(file);
  if (exif.empty()) return;
  // A header, and a directory without entries.
  Bytes tiff = bytes_from(exif.data(), 8);
  tiff.resize(14);
  add_exif_to_tiff(exif, tiff);
  require(exif_of_tiff(tiff) == exif, "the tags come back from a TIFF as they went in");
}
