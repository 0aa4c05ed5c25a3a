// APNG. Each frame is made into a PNG of its own, and drawn over the ones before it.
#pragma once

#include "io/codecs/png_chunks.hpp"

namespace subtexel::io {

/// The image that viewers without animation show is page 0, even if it is no frame.
int count_png_pages(std::span<const PngChunk> chunks);

/// For any page after the first.
void draw_png_page(std::span<const PngChunk> chunks, int page, const ImageView& pixels);

}  // namespace subtexel::io
