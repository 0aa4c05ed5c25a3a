#include <algorithm>

#include "base/batch.hpp"
#include "io/exif.hpp"
#include "io/file.hpp"
#include "io/host_pixels.hpp"
#include "io/profile.hpp"
#include "subtexel/convert.hpp"

namespace subtexel {
namespace {

using detail::reject;

bool holds(const io::FileFormat& format, Type type) {
  return std::ranges::count(format.types, type) > 0;
}

void check_request(const io::FileFormat& format, const ImageView& image,
                   const WriteOptions& options) {
  io::check_on_host(image);
  if (!holds(format, image.type())) detail::check_pixel_type("write", image.type());
  if (options.quality < 1 || options.quality > 100) {
    reject("quality={} is out of range; give 1 to 100", options.quality);
  }
  if (image.channels() > 4) reject("the image has {} channels; give 1 to 4", image.channels());
  if (image.width() > format.max_side || image.height() > format.max_side) {
    detail::fail(ErrorCode::file, "the image is {}x{}, but {} holds {} pixels a side; write png",
                 image.width(), image.height(), format.name, format.max_side);
  }
  if (image.channels() % 2 == 0 && !format.has_alpha && !options.background) {
    reject("the image has alpha, but {} has none; give a background, or write png", format.name);
  }
}

Image packed_as(Type type, const ImageView& image) {
  Image packed(type, image.shape());
  Context context = Context::cpu(1);
  if (type == image.type()) {
    copy(context, image, packed);
    return packed;
  }
  for (int channel = 0; channel < image.channels(); ++channel) {
    convert(context, image.sliced_channels(channel), packed.view().sliced_channels(channel),
            {Format::gray, Format::gray});
  }
  return packed;
}

io::Bytes encode(const io::FileFormat& format, const ImageView& image,
                 const WriteOptions& options) {
  if (image.channels() % 2 == 0 && !format.has_alpha) {
    return encode(format, flattened(image, options.background.value()), options);
  }
  const Type type = holds(format, image.type()) ? image.type() : format.types.back();
  if (type != image.type() || !detail::batch_of(image).packed_rows()) {
    return encode(format, packed_as(type, image), options);
  }
  const Metadata metadata = options.metadata.value_or(Metadata{});
  const bool profiled = io::profile_suits(metadata.icc_profile, image.channels());
  const io::Bytes exif = io::exif_for(metadata.exif, image.shape());
  return format.encode(
      {image, options.quality, profiled ? metadata.icc_profile : io::ByteSpan(), exif});
}

}  // namespace

void write(const std::filesystem::path& path, const ImageView& image, const WriteOptions& options) {
  io::naming_file("write", path, [&] {
    const io::FileFormat& format = io::format_with_extension(path);
    check_request(format, image, options);
    io::replace_file(path, encode(format, image, options));
  });
}

}  // namespace subtexel
