#include "io/metadata/tiff_exif.hpp"
#include "harness.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/tiff_directory.hpp"
#include "subtexel/warning.hpp"

namespace {

using namespace subtexel::io;

Bytes first_exif_of(ByteSpan tiff) { return exif_of_tiff(tiff, TiffReader(tiff).first()); }

// EXIF data is a TIFF too.
void try_editing(ByteSpan exif) {
  const subtexel::WarningScope ignoring([](std::string_view /*message*/) {});
  const Bytes edited = exif_for(exif, {70000, 5}, true);
  require(edited.size() <= exif.size(), "editing adds nothing");
  constexpr subtexel::Resolution kDots{300, 72.5};
  require(facts_in(with_resolution(edited, kDots)).resolution == kDots, "the resolution is stored");
  require(shortened(exif, 200).size() <= 200, "shortened data fits");
}

}  // namespace

void try_file(std::span<const std::byte> file) {
  if (has_tiff_header(file)) try_editing(file);
  const Bytes exif = first_exif_of(file);
  if (exif.empty()) return;
  // A header, and a directory without entries.
  Bytes tiff = bytes_from(exif.data(), 8);
  tiff.resize(14);
  add_exif_to_tiff(exif, tiff);
  require(first_exif_of(tiff) == exif, "the tags come back from a TIFF as they went in");
}
