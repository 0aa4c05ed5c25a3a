#include "io/decode.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/metadata/color_tags.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/profile.hpp"
#include "io/orientation.hpp"

namespace subtexel::io {
namespace {

void complete(FileHeader& header) {
  if (starts_with(header.exif, kExifPrefix))
    header.exif = bytes_from(without_prefix(header.exif, kExifPrefix));
  const ExifFacts facts = facts_in(header.exif);
  if (!header.ignores_exif_orientation) header.orientation = facts.orientation;
  if (!header.resolution) header.resolution = facts.resolution;
  const int channels = profile_channels(header);
  if (is_for_other_channels(header.icc_profile, channels)) {
    header.icc_profile.clear();
    header.unread_metadata.emplace("profile for other channels");
  }
  if (header.icc_profile.empty() && facts.is_adobe_rgb && channels >= 3)
    header.icc_profile = adobe_rgb_profile();
}

}  // namespace

void decode(ByteSpan file, const DecodeOptions& options, const Destination& destination) {
  if (options.page < 0) detail::reject("page={} is out of range; give 0 or more", options.page);
  const FileFormat& format = format_with_content(file);
  format.decode(file, options, [&](FileHeader header) {
    check_page(options.page, header.pages);
    header.format = format.name;
    complete(header);
    return destination(std::move(header));
  });
}

FileHeader describe(ByteSpan file, const MetadataOptions& options) {
  detail::check_known(options.palette);
  FileHeader header({});
  decode(file, {.page = options.page, .wants_indices = options.palette == Palette::indices},
         [&](FileHeader found) {
           header = std::move(found);
           return std::nullopt;
         });
  header.shape = upright(header.shape, header.orientation);
  if (header.resolution && is_transposed(header.orientation))
    std::ranges::reverse(*header.resolution);
  header.decodes_on_gpu = options.page == 0 && baseline_header(file).has_value();
  return header;
}

}  // namespace subtexel::io
