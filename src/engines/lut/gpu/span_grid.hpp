// A grid-stride loop for kernels whose blocks first fill shared memory with a table. A limited
// number of long-lived blocks spreads that cost over many pixels.
#pragma once

#include "base/batch.hpp"
#include "gpu/grid.hpp"

namespace subtexel::gpu {

/// Numbers the equal spans into which all rows of a batch are cut. A block takes `per_block`
/// of them at a time, across the ends of rows and images, so any shape keeps all threads busy.
struct SpanGrid {
  /// Low enough that an index which steps past the end by one stride does not overflow an int.
  static constexpr std::int64_t kMaxSpans = 1 << 30;

  SpanGrid(const detail::Batch& batch, int spans_per_row, int spans_per_block, int most_blocks)
      : columns(spans_per_row),
        rows(batch.height),
        count(spans_per_row * batch.height * batch.images),
        per_block(spans_per_block),
        blocks(detail::lesser(detail::divide_up(count, per_block), most_blocks)),
        stride(blocks * per_block) {}

  [[nodiscard]] SUBTEXEL_DEVICE int first() const {
    return static_cast<int>(block_index()) * per_block + thread_index();
  }

  [[nodiscard]] SUBTEXEL_DEVICE Tile span(int index) const {
    const auto [line, column] = columns.divide(index);
    const auto [item, row] = rows.divide(line);
    return {column, row, item};
  }

  Divisor columns;
  Divisor rows;
  int count;
  int per_block;
  int blocks;
  int stride;
};

SUBTEXEL_DEVICE std::uint8_t* row_of(const detail::Batch& batch, const Tile& span) {
  return batch.data + span.item * batch.image_stride + span.row * batch.row_stride;
}

/// Calls launch(source, target) for parts of at most SpanGrid::kMaxSpans pixels. An image without
/// gaps becomes one row, so that an odd width costs no alignment.
template <class Launch>
void for_each_part(detail::Batch source, detail::Batch target, const Launch& launch) {
  const std::int64_t pixels = std::int64_t{source.width} * source.height;
  if (pixels > SpanGrid::kMaxSpans / source.images) {
    const bool by_images = source.images > 1;
    int detail::Batch::*length = by_images ? &detail::Batch::images : &detail::Batch::height;
    const int whole = source.*length;
    source.*length = target.*length = whole / 2;
    for_each_part(source, target, launch);
    for (detail::Batch* batch : {&source, &target}) {
      batch->data += whole / 2 * (by_images ? batch->image_stride : batch->row_stride);
      batch->*length = whole - whole / 2;
    }
    for_each_part(source, target, launch);
    return;
  }
  const auto gapless = [](const detail::Batch& batch) {
    return batch.row_stride == batch.width * batch.pixel_stride;
  };
  if (gapless(source) && gapless(target) && pixels * source.channels <= SpanGrid::kMaxSpans) {
    source.width = target.width = static_cast<int>(pixels);
    source.height = target.height = 1;
  }
  launch(source, target);
}

}  // namespace subtexel::gpu
