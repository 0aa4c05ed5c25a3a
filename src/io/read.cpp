#include "io/read.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/checks.hpp"
#include "base/element.hpp"
#include "base/integers.hpp"
#include "call/formats.hpp"
#include "io/channels.hpp"
#include "io/decode.hpp"
#include "io/file.hpp"
#include "io/metadata/color_tags.hpp"
#include "io/metadata/profile.hpp"
#include "io/orientation.hpp"

namespace subtexel {
namespace io {
namespace {

DecodeOptions decoding_for(const ReadOptions& options) {
  return {.page = options.page,
          .wants_indices = options.palette == Palette::indices,
          .recovers = options.damaged == Damaged::recover};
}

void check_size(const FileHeader& header, std::int64_t max_pixels) {
  // Each pixel of max_pixels allows the bytes of float32 RGBA, so only an image with extra bands
  // can exceed the limit on bytes without exceeding the one on pixels.
  constexpr std::int64_t kBytesForPixel = 16;
  const auto [width, height, channels] = header.shape;
  const std::int64_t pixels = std::int64_t{width} * height;
  if (pixels > max_pixels) {
    detail::fail(ErrorCode::file,
                 "the image is {}x{}, past the limit of {} pixels; if that is right, raise "
                 "max_pixels (--max-pixels)",
                 width, height, max_pixels);
  }
  const std::int64_t bytes = pixels * channels * size_of(header.type);
  if (detail::divide_up(bytes, kBytesForPixel) <= max_pixels) return;
  detail::fail(ErrorCode::file,
               "the image is {}x{} with {} channels, or {} bytes, past the limit of {}; if that is "
               "right, raise max_pixels (--max-pixels), which allows {} bytes for each",
               width, height, channels, bytes, kBytesForPixel * max_pixels, kBytesForPixel);
}

int reduction_for(Shape shape, std::optional<int> draft, int reduction) {
  if (!draft) return 1;
  while (reduction > 1 && std::min(shape.width, shape.height) / reduction < *draft) reduction /= 2;
  return reduction;
}

// Fills the pixels with what remains wherever recovery decodes nothing. That is mid-grey, or zeros
// for an image with alpha, palette indices, or signed or float values.
void blank(const FileHeader& header, const ImageView& pixels) {
  const bool has_alpha = (pixels.channels() - header.extra_bands) % 2 == 0;
  std::memset(pixels.data(),
              is_unsigned(header.type) && !has_alpha && header.palette.empty() ? 0x80 : 0,
              static_cast<std::size_t>(pixels.strides().row * pixels.height()));
}

void apply_profile(const FileHeader& header, const ImageView& pixels) {
  if (!is_unsigned(header.type)) {
    detail::fail(ErrorCode::file,
                 "a profile is applied only to 8 and 16 bits, not to {}; read it with color='keep'",
                 name_of(header.type));
  }
  if (const auto points = tags_in(header.icc_profile).code_points; points && points->is_hdr())
    detail::warn("it is an HDR image, and sRGB cannot show what is brighter than its white paper");
  if (header.extra_bands == 0) return convert_to_srgb(header.icc_profile, pixels);
  const ImageView colours = pixels.sliced_channels(0, pixels.channels() - header.extra_bands);
  const Image packed = converted(colours, header.type);
  convert_to_srgb(header.icc_profile, packed);
  convert_channels(packed, colours);
}

bool has_value(const ImageView& packed, double value) {
  bool found = false;
  detail::with_element<detail::TypeSet::filter>(packed.type(), [&]<class T>(T) {
    const auto wanted = static_cast<float>(value);
    found = std::ranges::any_of(elements_of<T>(packed), [&](T element) {
      const float own = detail::to_float(element);
      return own == wanted || (std::isnan(own) && std::isnan(wanted));
    });
  });
  return found;
}

}  // namespace

void check_options(const ReadOptions& options) {
  detail::check_known(options.color);
  detail::check_known(options.palette);
  detail::check_known(options.damaged);
  if (options.max_pixels < 1) {
    detail::reject("max_pixels={} is out of range; give 1 or more", options.max_pixels);
  }
  if (options.draft && *options.draft < 1)
    detail::reject("draft={} is out of range; give a side of 1 or more", *options.draft);
  if (options.target && detail::coding_of(*options.target) != detail::Coding::pixels) {
    detail::reject("target='{}' cannot be read; use gray, rgb, bgr, rgba or bgra",
                   name_of(*options.target));
  }
  if (options.type) detail::check_type("read", *options.type, detail::TypeSet::filter);
  if (options.palette == Palette::indices &&
      (options.target.value_or(Format::gray) != Format::gray ||
       options.type.value_or(Type::uint8) != Type::uint8)) {
    detail::reject("palette='indices' gives numbers and not colours; leave out target and dtype");
  }
}

Outline::Outline(const FileHeader& header, const ReadOptions& options)
    : reduction(reduction_for(header.shape, options.draft, header.most_reduction)),
      orientation(options.orient ? header.orientation : 1),
      stored{detail::divide_up(header.shape.width, reduction),
             detail::divide_up(header.shape.height, reduction), header.shape.channels},
      type(options.type.value_or(header.type)),
      shape(upright(stored, orientation)) {
  check_size(header, options.max_pixels);
  if (options.target) shape.channels = channels_of(*options.target);
}

Outline outline_of(ByteSpan file, const ReadOptions& options) {
  std::optional<Outline> outline;
  decode(file, decoding_for(options), [&](const FileHeader& header) {
    outline.emplace(header, options);
    return std::nullopt;
  });
  return outline.value();
}

Image read_part(ByteSpan file, const ReadOptions& options, std::optional<Rect> wanted,
                Holes holes) {
  FileHeader header({});
  std::optional<Outline> outline;
  std::optional<Image> stored;
  DecodeOptions decoding = decoding_for(options);
  if (options.color == Color::keep)
    decoding.region = [&] { return as_stored(*wanted, outline->shape, outline->orientation); };
  try {
    decode(file, decoding, [&](FileHeader found) {
      header = std::move(found);
      outline.emplace(header, options);
      wanted = wanted.value_or(Rect{0, 0, outline->shape.width, outline->shape.height});
      detail::check_rect("read: the part", *wanted, outline->shape);
      const ImageView pixels = stored.emplace(header.type, outline->stored);
      if (decoding.recovers) blank(header, pixels);
      return pixels;
    });
  } catch (const Damage& damage) {
    if (!stored) throw;
    if (!decoding.recovers) {
      detail::fail(ErrorCode::file,
                   "{}; damaged=\"recover\" (--damaged recover) reads what is left", damage.what());
    }
    detail::warn("{}, so some of its pixels may be blank or wrong", damage.what());
  }
  ImageView pixels = stored.value();
  if (options.color == Color::srgb && !header.icc_profile.empty() && header.palette.empty())
    apply_profile(header, pixels);
  if (holes == Holes::unexpected && header.no_data && has_value(pixels, *header.no_data)) {
    detail::warn(
        "some pixels have its no-data value; give invalid={0} (--invalid={0}) to whatever "
        "mixes pixels, or they will bleed into the others",
        *header.no_data);
  }
  const bool changes_channels =
      options.target &&
      (header.extra_bands > 0 || options.target == Format::bgr || options.target == Format::bgra);
  if (outline->orientation == 1 && outline->shape == outline->stored &&
      outline->type == header.type && !changes_channels) {
    return std::move(stored.value());
  }
  pixels = upright(pixels, outline->orientation).cropped(*wanted);
  if (options.target)
    pixels = pixels.sliced_channels(0, shown_channels(pixels.channels(), header.extra_bands));
  Image result(outline->type, outline->shape);
  warn_of_clipping(pixels, outline->type);
  convert_channels(pixels, result.view().cropped(*wanted), options.target);
  return result;
}

}  // namespace io

Image read(std::span<const std::byte> file, const ReadOptions& options) {
  io::check_options(options);
  return io::read_part(file, options, std::nullopt);
}

Image read(const std::filesystem::path& path, const ReadOptions& options) {
  return io::naming_file("read", path, [&] {
    return io::with_image_file(path, [&](io::ByteSpan file) { return read(file, options); });
  });
}

Metadata read_metadata(std::span<const std::byte> file, const MetadataOptions& options) {
  return io::describe(file, options);
}

Metadata read_metadata(const std::filesystem::path& path, const MetadataOptions& options) {
  return io::naming_file("read", path,
                         [&] { return read_metadata(io::load_image_file(path), options); });
}

Metadata read_metadata(std::span<const std::byte> file) { return read_metadata(file, {}); }
Metadata read_metadata(const std::filesystem::path& path) { return read_metadata(path, {}); }

}  // namespace subtexel
