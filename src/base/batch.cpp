#include "base/batch.hpp"

#include <algorithm>

namespace subtexel::detail {

Batch batch_of(const ImageView& view) {
  Batch batch;
  batch.data = static_cast<std::uint8_t*>(view.data());
  batch.type = view.type();
  batch.element_size = size_of(view.type());
  batch.width = view.width();
  batch.height = view.height();
  batch.channels = view.channels();
  batch.channel_stride = batch.channels == 1 ? batch.element_size : view.strides().channel;
  batch.pixel_stride = batch.width == 1 ? batch.pixel_size() : view.strides().pixel;
  batch.row_stride = batch.height == 1 ? batch.row_size() : view.strides().row;
  return batch;
}

Batch packed_like(const Batch& like, void* data) {
  Batch batch = like;
  batch.data = static_cast<std::uint8_t*>(data);
  batch.channel_stride = batch.element_size;
  batch.pixel_stride = batch.pixel_size();
  batch.row_stride = batch.row_size();
  batch.plane_stride = batch.row_stride * batch.height;
  batch.image_stride = batch.plane_stride * batch.planes;
  return batch;
}

Batch sliced_channels(Batch batch, int first, int count) {
  batch.data += first * batch.channel_stride;
  batch.channels = count;
  if (count == 1) batch.channel_stride = batch.element_size;
  if (batch.width == 1) batch.pixel_stride = batch.pixel_size();
  return batch;
}

Batch sliced_images(Batch batch, int first, int count) {
  batch.data += first * batch.image_stride;
  batch.images = count;
  return batch;
}

Batch flipped_horizontally(Batch batch) {
  batch.data += (batch.width - 1) * batch.pixel_stride;
  batch.pixel_stride = -batch.pixel_stride;
  return batch;
}

Batch split_channels(const Batch& batch) {
  Batch split = batch;
  split.planes = batch.channels;
  split.plane_stride = batch.channel_stride;
  split.channels = 1;
  split.channel_stride = batch.element_size;
  if (batch.width == 1) split.pixel_stride = batch.element_size;
  return split;
}

Batch in_pieces(Batch channel, Type piece) {
  channel.channels = channel.element_size / size_of(piece);
  channel.type = piece;
  channel.channel_stride = channel.element_size = size_of(piece);
  return channel;
}

Extent extent_of(const Batch& batch) {
  Extent extent{0, batch.element_size};
  for (const std::int64_t reach :
       {(batch.height - 1) * batch.row_stride, (batch.width - 1) * batch.pixel_stride,
        (batch.channels - 1) * batch.channel_stride}) {
    extent.begin += std::min<std::int64_t>(reach, 0);
    extent.end += std::max<std::int64_t>(reach, 0);
  }
  return extent;
}

bool rows_aligned(const Batch& batch, int alignment) {
  return rows_congruent(batch, alignment) &&
         reinterpret_cast<std::intptr_t>(batch.data) % alignment == 0;
}

bool rows_congruent(const Batch& batch, int alignment) {
  return (batch.height == 1 || batch.row_stride % alignment == 0) &&
         (batch.planes == 1 || batch.plane_stride % alignment == 0) &&
         (batch.images == 1 || batch.image_stride % alignment == 0);
}

}  // namespace subtexel::detail
