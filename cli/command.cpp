#include "command.hpp"

#include <fmt/core.h>

namespace subtexel::cli {

ImageView some_channels(const ImageView& image, int first, int count) {
  const ImageView view =
      ImageView::strided(static_cast<std::byte*>(image.data()) + first * image.strides().channel,
                         image.type(), {image.width(), image.height(), count}, image.strides());
  return view.on(image.device().value());
}

void check_file_type(std::optional<Type> type) {
  if (!type || type == Type::uint8 || type == Type::uint16) return;
  throw UsageError(fmt::format("--dtype='{}' is not offered; use uint8 or uint16", name_of(*type)));
}

}  // namespace subtexel::cli
