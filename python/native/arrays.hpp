#pragma once

#include <vector>

#include "arguments.hpp"

namespace subtexel::python {

/// An array's memory, seen as a batch of images. It does not keep that memory alive.
struct Images {
  Shape shape;  ///< known for an empty batch too
  std::vector<ImageView> views;
};

/// The same, as grids of points.
struct Grids {
  std::vector<Points> points;
};

/// A NumPy array, (H, W) or (H, W, C), that takes over a host image.
nb::object to_numpy(Image image);

}  // namespace subtexel::python
