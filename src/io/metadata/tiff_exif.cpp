#include "io/metadata/tiff_exif.hpp"

#include <array>

#include <tiff.h>

#include "io/metadata/tiff_directory.hpp"

namespace subtexel::io {
namespace {

// The tags of an image's own directory that describe the picture, and not how its pixels are
// stored.
constexpr std::array kDescriptiveTags{
    TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE,        TIFFTAG_MODEL,
    TIFFTAG_ORIENTATION,  TIFFTAG_XRESOLUTION,      TIFFTAG_YRESOLUTION, TIFFTAG_RESOLUTIONUNIT,
    TIFFTAG_SOFTWARE,     TIFFTAG_DATETIME,         TIFFTAG_ARTIST,      TIFFTAG_HOSTCOMPUTER,
    TIFFTAG_COPYRIGHT};

// Windows keeps a title, a comment, the author, keywords and a subject in this range.
bool is_from_windows(std::uint64_t tag) { return tag >= 0x9C9B && tag <= 0x9C9F; }

TiffTree descriptive_tags(TiffReader& reader, std::uint64_t directory) {
  TiffTree root = reader.tree(directory);
  std::erase_if(root.entries, [](const auto& entry) {
    return std::ranges::count(kDescriptiveTags, static_cast<int>(entry.first)) == 0 &&
           !is_from_windows(entry.first);
  });
  // Other programs refuse a whole TIFF whose resolution is not a RATIONAL, though they tolerate
  // that in EXIF data.
  std::erase_if(root.entries, [](const auto& entry) {
    return (entry.first == TIFFTAG_XRESOLUTION || entry.first == TIFFTAG_YRESOLUTION) &&
           entry.second.type != TIFF_RATIONAL;
  });
  return root;
}

}  // namespace

Bytes exif_of_tiff(ByteSpan file, std::uint64_t directory) {
  TiffReader reader(file);
  TiffTree root = descriptive_tags(reader, directory);
  // A file without EXIF or GPS subdirectories is probably not a photo. In such files ImageJ, OME
  // and tifffile use ImageDescription for the layout of the pages, which would be wrong in a copy.
  if (root.children.empty()) root.entries.erase(TIFFTAG_IMAGEDESCRIPTION);
  if (root.entries.empty() && root.children.empty()) return {};
  return exif_with(std::move(root), reader.layout().big_endian);
}

void add_exif_to_tiff(ByteSpan exif, Bytes& file) {
  TiffReader image(file);
  const std::uint64_t pixels_end = image.first();
  TiffDirectory entries = image.entries(pixels_end);
  // Copy the values, since the part of the file that holds them is about to be cut off.
  std::vector<Bytes> saved;
  for (auto& [tag, entry] : entries) entry.values = saved.emplace_back(bytes_from(entry.values));
  TiffReader tags(exif);
  TiffTree root = descriptive_tags(tags, tags.first());
  root.entries.merge(entries);
  file.resize(pixels_end);
  TiffWriter(image.layout(), file).append_first_directory(std::move(root));
}

}  // namespace subtexel::io
