// Tiles of packed pixels, for kernels that take a list of images of any sizes.
#pragma once

#include "base/batch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::gpu {

/// If the rows of all these images follow each other without gaps, each becomes one long row.
inline void join_rows(std::initializer_list<detail::Batch*> images) {
  for (const detail::Batch* image : images) {
    if (image->row_stride != image->row_size() || image->row_size() * image->height > 1 << 30)
      return;
  }
  for (detail::Batch* image : images) {
    image->width *= image->height;
    image->height = 1;
  }
}

/// Cuts an image into tiles of about equal size, whose widths are multiples of 16 pixels.
struct PixelTiles {
  static constexpr int kGranule = 16;

  PixelTiles() = default;

  /// `most_width` and `most_pixels` limit a tile's width and area, and are multiples of kGranule.
  PixelTiles(const detail::Batch& image, int most_width, int most_pixels) {
    using namespace detail;
    width = round_up(divide_up(image.width, divide_up(image.width, most_width)), kGranule);
    height = divide_up(image.height, divide_up(image.height, most_pixels / width));
    columns = Divisor(divide_up(image.width, width));
    count = columns.value() * divide_up(image.height, height);
    row_chunks = Divisor(width * image.pixel_size() / kChunkBytes);
  }

  [[nodiscard]] SUBTEXEL_DEVICE Rect area(const detail::Batch& image, int tile) const {
    const auto [row, column] = columns.divide(tile);
    return {column * width, row * height, detail::lesser((column + 1) * width, image.width),
            detail::lesser((row + 1) * height, image.height)};
  }

  [[nodiscard]] SUBTEXEL_SHARED int pitch() const { return row_chunks.value() * kChunkBytes; }

  int width = 0;
  int height = 0;
  int count = 0;
  Divisor columns;
  Divisor row_chunks;
};

SUBTEXEL_DEVICE std::uint8_t* first_byte(const detail::Batch& image, int item, Rect area) {
  return image.data + item * image.image_stride + area.top * image.row_stride +
         area.left * image.pixel_stride;
}

/// The block starts moving a tile of packed rows into the L2 cache.
SUBTEXEL_DEVICE void prefetch_tile(const detail::Batch& image, int item, Rect area) {
  for (int row = area.top + thread_index(); row < area.bottom; row += block_threads()) {
    prefetch(first_byte(image, item, {area.left, row, 0, 0}),
             (area.right - area.left) * image.pixel_size());
  }
}

/// The address range of one image with packed rows, whose row stride may be negative.
SUBTEXEL_DEVICE Readable readable_of(const detail::Batch& image, int item) {
  const std::uint8_t* first = image.data + item * image.image_stride;
  const std::uint8_t* last = first + (image.height - 1) * image.row_stride;
  return {first < last ? first : last, (first < last ? last : first) + image.row_size()};
}

}  // namespace subtexel::gpu
