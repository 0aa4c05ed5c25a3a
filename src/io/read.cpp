#include <algorithm>

#include "base/checks.hpp"
#include "base/integers.hpp"
#include "io/exif.hpp"
#include "io/file.hpp"
#include "io/profile.hpp"
#include "subtexel/convert.hpp"

namespace subtexel {
namespace {

int orientation_of(const Metadata& header) {
  return header.orientation != 1 ? header.orientation : io::orientation_in(header.exif);
}

void check_size(Shape shape, std::int64_t max_pixels) {
  if (std::int64_t{shape.width} * shape.height <= max_pixels) return;
  detail::fail(ErrorCode::file,
               "the image is {}x{}, past the limit of {} pixels; if that is right, raise "
               "max_pixels (--max-pixels)",
               shape.width, shape.height, max_pixels);
}

Shape drafted(Shape shape, int shorter_side, int reduction) {
  while (reduction > 1 && std::min(shape.width, shape.height) / reduction < shorter_side)
    reduction /= 2;
  return {detail::divide_up(shape.width, reduction), detail::divide_up(shape.height, reduction),
          shape.channels};
}

}  // namespace

Image read(std::span<const std::byte> file, const ReadOptions& options) {
  detail::check_known(options.color);
  if (options.max_pixels < 1) {
    detail::reject("max_pixels={} is out of range; give 1 or more", options.max_pixels);
  }
  if (options.draft && *options.draft < 1)
    detail::reject("draft={} is out of range; give a side of 1 or more", *options.draft);
  const io::FileFormat& format = io::format_with_content(file);
  Metadata header;
  std::optional<Image> stored;
  format.decode(file, [&](Metadata found, int most_reduction) {
    header = std::move(found);
    check_size(header.shape, options.max_pixels);
    if (options.draft) header.shape = drafted(header.shape, *options.draft, most_reduction);
    return stored.emplace(header.type, header.shape).view();
  });
  if (options.color == Color::srgb && !header.icc_profile.empty()) {
    if (header.type != Type::uint8 && header.type != Type::uint16) {
      detail::fail(
          ErrorCode::file,
          "a profile is applied only to 8 and 16 bits, not to {}; read it with color='keep'",
          name_of(header.type));
    }
    io::convert_to_srgb(header.icc_profile, stored.value());
  }
  const int orientation = options.orient ? orientation_of(header) : 1;
  if (orientation == 1) return std::move(stored.value());
  Image turned(header.type, io::upright(header.shape, orientation));
  Context context = Context::cpu(1);
  copy(context, io::upright(stored.value(), orientation), turned);
  return turned;
}

Metadata read_metadata(std::span<const std::byte> file) {
  const io::FileFormat& format = io::format_with_content(file);
  Metadata metadata;
  format.decode(file, [&](Metadata found, int /*most_reduction*/) {
    metadata = std::move(found);
    return std::nullopt;
  });
  metadata.format = format.name;
  metadata.orientation = orientation_of(metadata);
  metadata.shape = io::upright(metadata.shape, metadata.orientation);
  return metadata;
}

Image read(const std::filesystem::path& path, const ReadOptions& options) {
  return io::naming_file("read", path, [&] { return read(io::load_file(path), options); });
}

Metadata read_metadata(const std::filesystem::path& path) {
  return io::naming_file("read", path, [&] { return read_metadata(io::load_file(path)); });
}

}  // namespace subtexel
