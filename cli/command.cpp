#include "command.hpp"

#include <fmt/core.h>

namespace subtexel::cli {

ImageView some_channels(const ImageView& image, int first, int count, int step) {
  Strides strides = image.strides();
  std::byte* data = static_cast<std::byte*>(image.data()) + first * strides.channel;
  strides.channel *= step;
  return ImageView::strided(data, image.type(), {image.width(), image.height(), count}, strides)
      .on(image.device().value());
}

void check_file_type(std::optional<Type> type) {
  if (!type || type == Type::uint8 || type == Type::uint16) return;
  throw UsageError(fmt::format("--dtype='{}' is not offered; use uint8 or uint16", name_of(*type)));
}

}  // namespace subtexel::cli
