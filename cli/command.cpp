#include "command.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "choices.hpp"

namespace subtexel::cli {

Image grey_of(Image image) {
  const ImageView& view = image.view();
  if (view.channels() == 1) return image;
  Image grey(view.type(), {view.width(), view.height()});
  Context context = Context::cpu(1);
  convert(context, view, grey, {Format::rgb, Format::gray});
  return grey;
}

Values moved_within(const Fill& fill, std::optional<double> invalid) {
  const bool is_zero = !invalid && fill.values().size() == 1 && fill.values().front() == 0;
  return is_zero ? Values::moved_or_zero : Values::moved_or_filled;
}

void check_file_type(std::optional<Type> type) {
  if (!type || std::ranges::find(kFileTypes, *type) != kFileTypes.end()) return;
  throw UsageError(fmt::format("--dtype='{}' is not offered; use {}", name_of(*type),
                               list_of<Type>(kFileTypes)));
}

}  // namespace subtexel::cli
