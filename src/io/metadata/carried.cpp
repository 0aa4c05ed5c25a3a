#include "io/metadata/carried.hpp"

#include <fmt/ranges.h>

#include "base/warn.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/profile.hpp"
#include "io/metadata/tiff_directory.hpp"

namespace subtexel::io {
namespace {

using detail::warn;

Bytes carried_profile(ByteSpan source, const FileFormat& format, int channels) {
  if (source.empty()) return {};
  const std::optional<Bytes> profile = profile_for(source, format.holds.grey ? channels : 3);
  if (!profile) warn("the colour profile is damaged, or neither grey nor RGB, and is left out");
  if (!profile || profile->empty()) return {};
  if (format.holds.metadata) return *profile;
  if (!is_like_srgb(*profile)) {
    warn(
        "{} holds no colour profile, so the colours will look wrong; read with color='srgb' "
        "(--color srgb)",
        format.name);
  }
  return {};
}

bool fits(Resolution resolution, const FileFormat& format) {
  return std::ranges::min(resolution) >= 1 &&
         std::ranges::max(resolution) <= format.holds.dots_per_inch;
}

Bytes carried_exif(const Metadata& source, const FileFormat& format, Shape shape) {
  const ByteSpan given = without_prefix(source.exif, kExifPrefix);
  Bytes exif;
  const std::uint64_t directory = TiffReader(given).first();
  if (has_tiff_header(given) && directory != 0 && !slice(given, directory, 6).empty()) {
    exif = exif_for(given, shape, source.icc_profile.empty());
  } else if (!given.empty()) {
    warn("the EXIF data is damaged, and is left out");
  }
  const std::optional<Resolution> stated = facts_in(exif).resolution;
  if (source.resolution && stated != source.resolution &&
      (stated || !fits(*source.resolution, format)))
    exif = with_resolution(exif, *source.resolution);
  const std::size_t room = format.holds.exif_bytes;
  return exif.size() <= room ? exif : shortened(exif, room);
}

// A property is an attribute, as in name="4032", or an element, as in <name>4032</name>.
void update_property(std::string& xmp, std::string_view name, int value) {
  for (const std::string_view opening : {"=\"", "='", ">"}) {
    const std::size_t found = xmp.find(fmt::format("{}{}", name, opening));
    if (found == std::string::npos) continue;
    const std::size_t first = found + name.size() + opening.size();
    const std::size_t end = xmp.find_first_not_of("0123456789", first);
    if (end > first) xmp.replace(first, end - first, std::to_string(value));
  }
}

Bytes carried_xmp(const Metadata& source, const FileFormat& format, Shape shape) {
  std::string xmp(text_of(source.xmp));
  // Reading applies the orientation in `source`, so the XMP data's is reset with it. One that only
  // the XMP data states was never applied, and must stay.
  if (source.orientation != 1) update_property(xmp, "tiff:Orientation", 1);
  for (const char* name : {"tiff:ImageWidth", "exif:PixelXDimension"})
    update_property(xmp, name, shape.width);
  for (const char* name : {"tiff:ImageLength", "exif:PixelYDimension"})
    update_property(xmp, name, shape.height);
  if (xmp.size() <= format.holds.xmp_bytes) return bytes_from(xmp.data(), xmp.size());
  warn("the XMP data has {} bytes, and {} holds {}, so it is left out; write png", xmp.size(),
       format.name, format.holds.xmp_bytes);
  return {};
}

}  // namespace

Metadata carried_over(const Metadata& source, const FileFormat& format, Shape shape) {
  Metadata kept{.shape = shape, .extra_bands = source.extra_bands, .palette = source.palette};
  kept.icc_profile = carried_profile(source.icc_profile, format, profile_channels(kept));
  std::vector<std::string_view> left_out;
  if (format.holds.bands) kept.no_data = source.no_data;
  if (source.no_data && !kept.no_data) left_out.emplace_back("no-data value");
  if (format.holds.metadata) {
    kept.exif = carried_exif(source, format, shape);
    kept.xmp = carried_xmp(source, format, shape);
    if (source.resolution && fits(*source.resolution, format)) kept.resolution = source.resolution;
  } else {
    if (!source.exif.empty()) left_out.emplace_back("EXIF data");
    if (!source.xmp.empty()) left_out.emplace_back("XMP data");
    if (source.resolution) left_out.emplace_back("resolution");
  }
  if (!left_out.empty())
    warn("{} has no place for the {}; write tiff", format.name, fmt::join(left_out, " or the "));
  return kept;
}

}  // namespace subtexel::io
