#include "io/metadata/exif.hpp"

#include <cmath>

#include <fmt/ranges.h>
#include <tiff.h>

#include "base/warn.hpp"
#include "io/metadata/tiff_directory.hpp"

namespace subtexel::io {
namespace {

constexpr std::uint64_t kInteroperabilityIndex = 1;

/// The offsets of the directories that describe the picture.
struct Directories {
  explicit Directories(const TiffReader& reader)
      : image(reader.first()),
        camera(reader.integer(image, TIFFTAG_EXIFIFD)),
        interoperability(reader.integer(camera, TIFFTAG_INTEROPERABILITYIFD)) {}

  std::uint64_t image;
  std::uint64_t camera;
  std::uint64_t interoperability;
};

// DCF marks Adobe RGB by the interoperability index "R03" with a ColorSpace other than 1 (sRGB).
// Some cameras write a ColorSpace of 2 instead.
bool is_adobe_rgb(const TiffReader& reader, const Directories& at) {
  const std::uint64_t space = reader.integer(at.camera, EXIFTAG_COLORSPACE);
  const auto index = reader.find(at.interoperability, kInteroperabilityIndex);
  return space == 2 || (space != 1 && index && starts_with(index->values, "R03"));
}

// Unlinks the second directory, which is the thumbnail's, and zeroes the thumbnail itself, since it
// would still show whatever was cropped away.
void drop_thumbnail(const TiffReader& reader, ByteSpan original, Bytes& exif) {
  const std::uint64_t link = reader.link_of(reader.first());
  const std::uint64_t directory = reader.number(link, 4);
  if (directory == 0) return;
  TiffWriter(reader.layout(), exif).put(link, 4, 0);
  const bool is_jpeg = reader.find(directory, TIFFTAG_JPEGIFOFFSET).has_value();
  const std::uint64_t start =
      reader.integer(directory, is_jpeg ? TIFFTAG_JPEGIFOFFSET : TIFFTAG_STRIPOFFSETS);
  const ByteSpan rest = tail(original, start);
  // Editors leave stale offsets behind, which point at other data.
  if (rest.empty() || (is_jpeg ? !starts_with(rest, "\xFF\xD8") : start < directory)) return;
  const std::uint64_t size = std::min<std::uint64_t>(
      rest.size(),
      reader.integer(directory, is_jpeg ? TIFFTAG_JPEGIFBYTECOUNT : TIFFTAG_STRIPBYTECOUNTS));
  std::fill_n(exif.data() + start, size, std::byte{0});
  // Cut the thumbnail off if at most one byte of padding follows it.
  if (size + 1 >= rest.size() && start > link) exif.resize(start);
}

void gather(TiffTree& tree, std::vector<std::pair<TiffDirectory*, std::uint64_t>>& tags) {
  for (const auto& [tag, entry] : tree.entries) tags.emplace_back(&tree.entries, tag);
  for (TiffTree& child : tree.children) gather(child, tags);
}

}  // namespace

ExifFacts facts_in(ByteSpan exif) {
  if (!has_tiff_header(exif)) return {};
  const TiffReader reader(exif);
  const Directories at(reader);
  const std::uint64_t orientation = reader.integer(at.image, TIFFTAG_ORIENTATION);
  const std::uint64_t unit = reader.integer(at.image, TIFFTAG_RESOLUTIONUNIT);
  const double per_inch = unit == RESUNIT_NONE ? 0 : (unit == RESUNIT_CENTIMETER ? 2.54 : 1);
  return {orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1,
          resolution_from(reader.rational(at.image, TIFFTAG_XRESOLUTION),
                          reader.rational(at.image, TIFFTAG_YRESOLUTION), per_inch),
          is_adobe_rgb(reader, at)};
}

std::optional<Resolution> resolution_from(double across, double down, double per_inch) {
  const Resolution resolution{across * per_inch, down * per_inch};
  const auto is_valid = [](double dots) { return dots > 0 && dots <= UINT32_MAX; };
  return std::ranges::all_of(resolution, is_valid) ? std::optional(resolution) : std::nullopt;
}

std::optional<Resolution> resolution_from_metres(std::uint64_t across, std::uint64_t down) {
  const auto per_inch = [](std::uint64_t per_metre) {
    const double exact = double(per_metre) * kMetresInAnInch;
    return std::abs(exact - std::round(exact)) < kMetresInAnInch ? std::round(exact) : exact;
  };
  return resolution_from(per_inch(across), per_inch(down));
}

Bytes exif_for(ByteSpan exif, Shape shape, bool is_srgb) {
  Bytes result = bytes_from(exif);
  const TiffReader reader(exif);
  const Directories at(reader);
  TiffWriter writer(reader.layout(), result);
  // An entry has its type at byte 2, its count at byte 4, and a SHORT or LONG value at byte 8.
  const auto update = [&](std::uint64_t directory, std::uint64_t tag, int value) {
    const std::optional<TiffEntry> entry = reader.find(directory, tag);
    if (!entry) return;
    const bool is_long = entry->type == TIFF_LONG || value > UINT16_MAX;
    writer.put(entry->offset + 2, 2, is_long ? TIFF_LONG : TIFF_SHORT);
    writer.put(entry->offset + 4, 4, 1);
    writer.put(entry->offset + 8, is_long ? 4 : 2, static_cast<std::uint64_t>(value));
  };
  update(at.image, TIFFTAG_ORIENTATION, 1);
  update(at.image, TIFFTAG_IMAGEWIDTH, shape.width);
  update(at.image, TIFFTAG_IMAGELENGTH, shape.height);
  update(at.camera, EXIFTAG_PIXELXDIMENSION, shape.width);
  update(at.camera, EXIFTAG_PIXELYDIMENSION, shape.height);
  if (is_srgb && is_adobe_rgb(reader, at)) {
    update(at.camera, EXIFTAG_COLORSPACE, 1);
    const auto index = reader.find(at.interoperability, kInteroperabilityIndex);
    if (index && index->values.size() >= 3)
      std::copy_n(span_at("R98", 3).begin(), 3,
                  result.begin() + (index->values.data() - exif.data()));
  }
  drop_thumbnail(reader, exif, result);
  return result;
}

// Appends a new first directory, which points to the old one's subdirectories where they lie, so
// that no existing data moves.
Bytes with_resolution(ByteSpan exif, Resolution resolution) {
  TiffReader reader(exif);
  Bytes values(18);
  TiffWriter numbers(reader.layout(), values);
  for (const std::size_t axis : {0U, 1U}) {
    const double dots = resolution.at(axis);
    const double denominator = dots == std::round(dots) ? 1 : std::min(1000.0, UINT32_MAX / dots);
    const auto whole = static_cast<std::uint64_t>(denominator);
    numbers.put(8 * axis, 4, static_cast<std::uint64_t>(std::llround(dots * double(whole))));
    numbers.put(8 * axis + 4, 4, whole);
  }
  numbers.put(16, 2, RESUNIT_INCH);
  TiffTree root{.entries = reader.entries(reader.first())};
  root.entries[TIFFTAG_XRESOLUTION] = {TIFF_RATIONAL, 1, slice(values, 0, 8)};
  root.entries[TIFFTAG_YRESOLUTION] = {TIFF_RATIONAL, 1, slice(values, 8, 8)};
  root.entries[TIFFTAG_RESOLUTIONUNIT] = {TIFF_SHORT, 1, slice(values, 16, 2)};
  if (root.entries.size() == 3) return exif_with(std::move(root), reader.layout().big_endian);
  Bytes result = bytes_from(exif);
  TiffWriter(reader.layout(), result).append_first_directory(std::move(root));
  return result;
}

Bytes shortened(ByteSpan exif, std::size_t most_bytes) {
  TiffReader reader(exif);
  TiffTree root = reader.tree(reader.first());
  std::vector<std::pair<TiffDirectory*, std::uint64_t>> tags;
  gather(root, tags);
  // A tag takes a 12-byte entry, its values, and at most one byte of padding.
  const auto bytes_of = [](const auto& tag) {
    return 13 + tag.first->at(tag.second).values.size();
  };
  std::ranges::stable_sort(tags, {}, bytes_of);
  // The total starts with room for the TIFF header, and for the counts of and pointers to four
  // directories.
  std::size_t total = 128;
  std::vector<std::uint64_t> left_out;
  for (const auto& tag : tags) {
    total += bytes_of(tag);
    if (total <= most_bytes) continue;
    left_out.push_back(tag.second);
    tag.first->erase(tag.second);
  }
  const std::string rest = left_out.empty()
                               ? "whatever lies between its tags"
                               : fmt::format("each of the tags {:#06x}", fmt::join(left_out, ", "));
  detail::warn("the EXIF data has {} bytes, and the format holds {}, so {} is left out; write png",
               exif.size(), most_bytes, rest);
  return exif_with(std::move(root), reader.layout().big_endian);
}

}  // namespace subtexel::io
