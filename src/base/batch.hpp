#pragma once

#include <cstdint>
#include <cstdlib>

#include "base/integers.hpp"
#include "subtexel/view.hpp"

namespace subtexel::detail {

/// The bytes from an image's lowest element to just past its highest, relative to its origin.
struct Extent {
  std::int64_t begin;
  std::int64_t end;
};

/// Positions first..end() - 1 along one axis.
struct alignas(8) Interval {
  int first;
  int count;

  [[nodiscard]] SUBTEXEL_SHARED int end() const { return first + count; }
};

/// What kernels take: evenly spaced images of one geometry. Independent channels can count as
/// images of their own (planes), so that no kernel needs more than four channels.
struct Batch {
  std::uint8_t* data = nullptr;
  Type type = Type::uint8;
  int element_size = 1;
  int width = 0;
  int height = 0;
  int channels = 1;
  int planes = 1;
  int images = 1;
  std::int64_t row_stride = 0;
  std::int64_t pixel_stride = 0;
  std::int64_t channel_stride = 0;
  std::int64_t plane_stride = 0;
  std::int64_t image_stride = 0;

  bool operator==(const Batch&) const = default;

  [[nodiscard]] SUBTEXEL_SHARED std::int64_t count() const { return std::int64_t{images} * planes; }

  /// The top left element of item `index` in 0..count() - 1.
  template <class Index>
  [[nodiscard]] SUBTEXEL_SHARED std::uint8_t* origin(Index index) const {
    if (planes == 1) return data + static_cast<std::int64_t>(index) * image_stride;
    const Index image = index / static_cast<Index>(planes);
    const Index plane = index - image * static_cast<Index>(planes);
    return data + static_cast<std::int64_t>(image) * image_stride +
           static_cast<std::int64_t>(plane) * plane_stride;
  }

  [[nodiscard]] SUBTEXEL_SHARED int pixel_size() const { return channels * element_size; }
  [[nodiscard]] SUBTEXEL_SHARED std::int64_t row_size() const {
    return std::int64_t{width} * pixel_size();
  }

  /// Whether each row is contiguous: interleaved channels, and pixels left to right without gaps.
  [[nodiscard]] SUBTEXEL_SHARED bool packed_rows() const {
    return channel_stride == element_size && pixel_stride == pixel_size();
  }
};

/// A batch of one. The stride of an axis of length 1 is replaced by its packed value.
Batch batch_of(const ImageView& view);

/// A batch at `data` with the geometry and type of `like`, and no gaps between rows or images.
Batch packed_like(const Batch& like, void* data);

SUBTEXEL_SHARED Batch cropped(const Batch& batch, Rect rect) {
  Batch part = batch;
  part.data += rect.top * batch.row_stride + rect.left * batch.pixel_stride;
  part.width = rect.right - rect.left;
  part.height = rect.bottom - rect.top;
  return part;
}

/// Changes the type but not the strides, so the result only serves as the pattern for packed_like()
/// or a Temporary.
inline Batch with_type(Batch batch, Type type) {
  batch.type = type;
  batch.element_size = size_of(type);
  return batch;
}

/// `count` channels, from `first` on.
Batch sliced_channels(Batch batch, int first, int count = 1);

/// `count` images, from `first` on.
Batch sliced_images(Batch batch, int first, int count = 1);

Batch flipped_horizontally(Batch batch);

SUBTEXEL_SHARED Batch transposed(Batch batch) {
  const Batch original = batch;
  batch.width = original.height;
  batch.height = original.width;
  batch.row_stride = original.pixel_stride;
  batch.pixel_stride = original.row_stride;
  return batch;
}

/// Whether there are several channels, each in rows of its own.
inline bool is_planar(const Batch& batch) {
  return batch.channels > 1 && std::abs(batch.pixel_stride) == batch.element_size;
}

/// Makes each channel a plane, and so an item of its own with one channel.
Batch split_channels(const Batch& batch);

/// Views a batch of one channel as elements of the type `piece`, which is no wider. Each piece of
/// an element becomes a channel of the result, the lowest bits first.
Batch in_pieces(Batch channel, Type piece);

/// The extent of one item.
Extent extent_of(const Batch& batch);

/// Whether every row of every item starts at a multiple of `alignment`.
bool rows_aligned(const Batch& batch, int alignment);

/// Whether all rows start at the same distance past a multiple of `alignment`.
bool rows_congruent(const Batch& batch, int alignment);

}  // namespace subtexel::detail
