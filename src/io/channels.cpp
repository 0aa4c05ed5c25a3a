#include "io/channels.hpp"

namespace subtexel::io {

void convert_channels(Context& context, const ImageView& source, const ImageView& target,
                      std::optional<Format> format) {
  constexpr Format kFormats[] = {Format::gray, Format::gray, Format::rgb, Format::rgba};
  const Format own = kFormats[source.channels() - 1];
  if (source.type() == target.type() && source.channels() == target.channels() &&
      format.value_or(own) == own) {
    return copy(context, source, target);
  }
  if (source.channels() != 2) return convert(context, source, target, {own, format.value_or(own)});
  convert(context, source.sliced_channels(0), format ? target : target.sliced_channels(0),
          {own, format.value_or(own)});
  if (target.channels() % 2 == 0)
    convert(context, source.sliced_channels(1), target.sliced_channels(target.channels() - 1),
            {own, own});
}

}  // namespace subtexel::io
