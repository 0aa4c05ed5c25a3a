#pragma once

#include <optional>
#include <vector>

#include <nanobind/ndarray.h>

#include "arguments.hpp"

namespace subtexel::python {

using Numbers = std::vector<std::int64_t>;

nb::tuple to_tuple(const Numbers& numbers);

std::optional<Type> type_of(nb::dlpack::dtype dtype);

struct Array {
  std::byte* data;
  Type type;
  Numbers shape;
  Numbers strides;  ///< bytes
  std::optional<int> gpu;
  bool is_torchs = false;          ///< torch allocated it, and can be told which streams use it
  nb::ndarray<nb::ro> owner = {};  ///< of what came through DLPack or the buffer protocol
};

inline const Array& array_in(nb::handle object) { return nb::cast<const Array&>(object); }

/// Whether every element lies within the `bytes` that start at `address`.
bool lies_within(const Array& array, std::intptr_t address, std::int64_t bytes);

/// An array's memory, seen as a batch of images. It does not keep that memory alive.
struct Images {
  Shape shape;  ///< known for an empty batch too
  std::vector<ImageView> views;
};

/// `axes` has a letter of "nhwc" for each of the array's.
Images images_in(const Array& array, std::string_view axes);

/// The same for an array of one image.
ImageView image_in(const Array& array, std::string_view axes);

/// The same, as grids of points.
struct Grids {
  std::vector<Points> points;
};

/// `planes` is Images, or a list of 1 to 3 of them.
void append_frames(nb::handle planes, std::vector<Frame>& frames);

using NumPyArray = Typed<nb::ndarray<nb::numpy>>;

/// A NumPy array, (H, W) or (H, W, C), that takes over a host image.
NumPyArray to_numpy(Image image);

}  // namespace subtexel::python
