#pragma once

#include "base/batch.hpp"

namespace subtexel::detail {

/// A pitched 2-D array of intermediate values. If it has a margin, coordinates may be negative.
template <class T>
struct Plane {
  T* origin = nullptr;
  std::int64_t pitch = 0;  ///< in elements

  [[nodiscard]] SUBTEXEL_SHARED T* row(int y) const { return origin + y * pitch; }
  SUBTEXEL_SHARED T& operator()(int x, int y) const { return row(y)[x]; }
};

SUBTEXEL_SHARED int clamped_index(int index, int size) {
  return lesser(greater(index, 0), size - 1);
}

template <class T>
SUBTEXEL_SHARED T& element_at(const Batch& image, int x, int y, int channel = 0) {
  return *reinterpret_cast<T*>(image.data + y * image.row_stride + x * image.pixel_stride +
                               channel * image.channel_stride);
}

}  // namespace subtexel::detail
