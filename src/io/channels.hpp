#pragma once

#include "subtexel/convert.hpp"

namespace subtexel::io {

/// From grey, grey and alpha, RGB or RGBA to `format`, or without one to the same channels. The
/// full range of the source's type is mapped onto the target's.
void convert_channels(Context& context, const ImageView& source, const ImageView& target,
                      std::optional<Format> format = std::nullopt);

}  // namespace subtexel::io
