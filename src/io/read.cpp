#include "io/read.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/integers.hpp"
#include "call/formats.hpp"
#include "io/channels.hpp"
#include "io/codecs/jpeg.hpp"
#include "io/file.hpp"
#include "io/metadata/exif.hpp"
#include "io/metadata/profile.hpp"

namespace subtexel {
namespace io {
namespace {

int orientation_of(const Metadata& header) {
  return header.orientation != 1 ? header.orientation : orientation_in(header.exif);
}

void check_size(Shape shape, std::int64_t max_pixels) {
  if (std::int64_t{shape.width} * shape.height <= max_pixels) return;
  detail::fail(ErrorCode::file,
               "the image is {}x{}, past the limit of {} pixels; if that is right, raise "
               "max_pixels (--max-pixels)",
               shape.width, shape.height, max_pixels);
}

int reduction_for(Shape shape, std::optional<int> draft, int reduction) {
  if (!draft) return kNoReduction;
  while (reduction > 1 && std::min(shape.width, shape.height) / reduction < *draft) reduction /= 2;
  return reduction;
}

void apply_profile(const Metadata& header, const ImageView& pixels) {
  if (header.type != Type::uint8 && header.type != Type::uint16) {
    detail::fail(ErrorCode::file,
                 "a profile is applied only to 8 and 16 bits, not to {}; read it with color='keep'",
                 name_of(header.type));
  }
  convert_to_srgb(header.icc_profile, pixels);
}

}  // namespace

void check_options(const ReadOptions& options) {
  detail::check_known(options.color);
  if (options.max_pixels < 1) {
    detail::reject("max_pixels={} is out of range; give 1 or more", options.max_pixels);
  }
  if (options.draft && *options.draft < 1)
    detail::reject("draft={} is out of range; give a side of 1 or more", *options.draft);
  if (options.target && detail::coding_of(*options.target) != detail::Coding::pixels) {
    detail::reject("target='{}' cannot be read; use gray, rgb, bgr, rgba or bgra",
                   name_of(*options.target));
  }
  if (options.type) detail::check_pixel_type("read", *options.type);
}

Outline::Outline(const Metadata& header, int most_reduction, const ReadOptions& options)
    : reduction(reduction_for(header.shape, options.draft, most_reduction)),
      orientation(options.orient ? orientation_of(header) : 1),
      stored{detail::divide_up(header.shape.width, reduction),
             detail::divide_up(header.shape.height, reduction), header.shape.channels},
      type(options.type.value_or(header.type)),
      shape(upright(stored, orientation)) {
  check_size(header.shape, options.max_pixels);
  if (options.target) shape.channels = channels_of(*options.target);
}

Outline outline_of(ByteSpan file, const ReadOptions& options) {
  std::optional<Outline> outline;
  format_with_content(file).decode(file, [&](const Metadata& header, int most_reduction) {
    outline.emplace(header, most_reduction, options);
    return std::nullopt;
  });
  return outline.value();
}

Image read_part(ByteSpan file, const ReadOptions& options, std::optional<Rect> wanted) {
  const FileFormat& format = format_with_content(file);
  Metadata header;
  std::optional<Outline> outline;
  std::optional<Image> stored;
  const auto destination = [&](Metadata found, int most_reduction) {
    header = std::move(found);
    outline.emplace(header, most_reduction, options);
    wanted = wanted.value_or(Rect{0, 0, outline->shape.width, outline->shape.height});
    detail::check_rect("read: the part", *wanted, outline->shape);
    return stored.emplace(header.type, outline->stored).view();
  };
  if (&format == &kJpeg && options.color == Color::keep) {
    decode_jpeg_region(file, destination,
                       [&] { return as_stored(*wanted, outline->shape, outline->orientation); });
  } else {
    format.decode(file, destination);
  }
  if (options.color == Color::srgb && !header.icc_profile.empty())
    apply_profile(header, stored.value());
  const bool swaps = options.target == Format::bgr || options.target == Format::bgra;
  if (outline->orientation == 1 && outline->shape == outline->stored &&
      outline->type == header.type && !swaps) {
    return std::move(stored.value());
  }
  Image result(outline->type, outline->shape);
  Context context = Context::cpu(1);
  convert_channels(context, upright(stored.value(), outline->orientation).cropped(*wanted),
                   result.view().cropped(*wanted), options.target);
  return result;
}

}  // namespace io

Image read(std::span<const std::byte> file, const ReadOptions& options) {
  io::check_options(options);
  return io::read_part(file, options, std::nullopt);
}

Metadata read_metadata(std::span<const std::byte> file) {
  const io::FileFormat& format = io::format_with_content(file);
  Metadata metadata;
  format.decode(file, [&](Metadata found, int /*most_reduction*/) {
    metadata = std::move(found);
    return std::nullopt;
  });
  metadata.format = format.name;
  metadata.orientation = io::orientation_of(metadata);
  metadata.shape = io::upright(metadata.shape, metadata.orientation);
  metadata.decodes_on_gpu = io::baseline_header(file).has_value();
  return metadata;
}

Image read(const std::filesystem::path& path, const ReadOptions& options) {
  return io::naming_file("read", path, [&] { return read(io::load_file(path), options); });
}

Metadata read_metadata(const std::filesystem::path& path) {
  return io::naming_file("read", path, [&] { return read_metadata(io::load_file(path)); });
}

}  // namespace subtexel
