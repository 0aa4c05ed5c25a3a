// Single elements of a batch with any strides, for general kernels that the host and the device
// share. gpu/pixel_stages.hpp and runtime/pixel_stages-inl.hpp run those.
#pragma once

#include "base/batch.hpp"
#include "base/element.hpp"

namespace subtexel::detail {

struct PixelIndex {
  int x;
  int y;
  int item;
};

template <class T>
SUBTEXEL_SHARED T& element_at(const Batch& batch, PixelIndex at, int channel = 0) {
  return *reinterpret_cast<T*>(batch.origin(at.item) + at.y * batch.row_stride +
                               at.x * batch.pixel_stride + channel * batch.channel_stride);
}

template <class T>
SUBTEXEL_SHARED T* row_of(const Batch& batch, std::int64_t item, int y) {
  return reinterpret_cast<T*>(batch.origin(item) + y * batch.row_stride);
}

/// An element of any type of TypeSet::filter.
SUBTEXEL_SHARED float value_at(const Batch& batch, PixelIndex at, int channel = 0) {
  return with_element<TypeSet::filter>(batch.type, [&](auto element) {
    return to_float(element_at<decltype(element)>(batch, at, channel));
  });
}

/// A mask of one channel and any type. A pixel is set if its element is not zero.
struct Mask {
  Mask() = default;
  explicit Mask(const Batch& batch) : images(batch) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * batch.element_size - 1);
    if (!traits_of(batch.type).is_integer) magnitude_bits = sign - 1;
    if (batch.type == Type::complex64) magnitude_bits &= ~(sign >> 32);
  }

  [[nodiscard]] SUBTEXEL_SHARED bool is_set(PixelIndex at) const {
    const auto test = [&](auto bits) {
      return (element_at<decltype(bits)>(images, at) & magnitude_bits) != 0;
    };
    if (images.element_size == 1) return test(std::uint8_t{});
    if (images.element_size == 2) return test(std::uint16_t{});
    return images.element_size == 4 ? test(std::uint32_t{}) : test(std::uint64_t{});
  }

  Batch images;
  std::uint64_t magnitude_bits = ~std::uint64_t{0};  ///< without a float's sign, since -0 is zero
};

}  // namespace subtexel::detail
