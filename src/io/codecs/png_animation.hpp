// APNG. Each frame is made into a PNG of its own, and drawn over the ones before it.
#pragma once

#include "io/codecs/png_chunks.hpp"

namespace subtexel::io {

/// Page 0 is the default image, which viewers without APNG show, even if the animation omits it.
int count_png_pages(std::span<const PngChunk> chunks);

/// Composes the frames up to `page`, which must be 1 or more, into `pixels`.
void draw_png_page(std::span<const PngChunk> chunks, int page, const ImageView& pixels);

}  // namespace subtexel::io
