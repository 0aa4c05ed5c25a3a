#include "io/codecs/tiff_pages.hpp"

#include <charconv>

#include "base/fail.hpp"
#include "io/codecs/tiff_file.hpp"
#include "io/metadata/tiff_directory.hpp"
#include "io/metadata/tiff_exif.hpp"

namespace subtexel::io {
namespace {

constexpr std::uint64_t kLinearRaw = 34892;
// GeoTIFF's tie points, its matrix, and its keys.
constexpr std::uint64_t kGeoTags[] = {33922, 34264, 34735};

// Whether this is a camera's raw file. Canon's CR2 has a mark after the TIFF header. Nikon's and
// Sony's files, like most DNGs, begin with a preview that has the real image in a SubIFD.
bool is_raw(ByteSpan file, const TiffReader& reader) {
  const std::uint64_t first = reader.first();
  const std::uint64_t photometric = reader.integer(first, TIFFTAG_PHOTOMETRIC);
  const bool is_preview = (reader.integer(first, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
  return reader.find(first, TIFFTAG_DNGVERSION) || photometric == PHOTOMETRIC_CFA ||
         photometric == kLinearRaw || (is_preview && reader.find(first, TIFFTAG_SUBIFD)) ||
         (first > 8 && starts_with(tail(file, 8), "CR\2"));
}

std::optional<double> number_in(ByteSpan bytes) {
  std::string_view text = text_of(bytes);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::vector<std::uint64_t> tiff_pages(ByteSpan file) {
  const TiffReader reader(file);
  if (is_raw(file, reader)) {
    detail::fail(ErrorCode::file,
                 "it is a camera's raw file, such as a DNG, or has only a preview where TIFF has "
                 "its image; develop it into a TIFF or a JPEG first");
  }
  std::vector<std::uint64_t> pages = reader.chain();
  std::erase_if(pages, [&](std::uint64_t directory) {
    const std::uint64_t kind = reader.integer(directory, TIFFTAG_SUBFILETYPE);
    return (kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0 ||
           !reader.find(directory, TIFFTAG_IMAGEWIDTH);
  });
  if (pages.empty()) pages.push_back(reader.first());
  return pages;
}

void read_tiff_metadata(ByteSpan file, std::uint64_t directory, FileHeader& header) {
  const TiffReader reader(file);
  const auto has = [&](std::uint64_t tag) { return reader.find(directory, tag).has_value(); };
  header.exif = exif_of_tiff(file, directory);
  if (const auto xmp = reader.find(directory, TIFFTAG_XMLPACKET))
    header.xmp = bytes_from(xmp->values);
  if (const auto text = reader.find(directory, kNoDataTag))
    header.no_data = number_in(text->values);
  if (std::ranges::any_of(kGeoTags, has)) header.losses.emplace("georeferencing");
  if (has(TIFFTAG_RICHTIFFIPTC) || has(TIFFTAG_PHOTOSHOP))
    header.unread_metadata.emplace("IPTC and Photoshop data");
  if (has(TIFFTAG_IMAGESOURCEDATA)) header.losses.emplace("Photoshop layers");
  // The JSON description that tifffile writes only repeats the shape, so it is no loss.
  const auto description = reader.find(directory, TIFFTAG_IMAGEDESCRIPTION);
  const TiffReader kept(header.exif);
  if (description && !starts_with(description->values, "{\"shape\"") &&
      !kept.find(kept.first(), TIFFTAG_IMAGEDESCRIPTION)) {
    header.unread_metadata.emplace("description");
  }
}

}  // namespace subtexel::io
