// What all filters share. A source has a pixel type (see Type) or int16. A target has its source's
// shape, and may overlap it. Both are on the context's device.
#pragma once

#include "subtexel/border.hpp"
#include "subtexel/fill.hpp"

namespace subtexel {

/// The longest side of a filter's window.
inline constexpr int kMaxWindowSide = (1 << 16) - 1;

/// The size of the neighbourhood that a filter reads for one output. Each side is from 1 to
/// kMaxWindowSide, and the output pixel lies at (width / 2, height / 2) in the window.
struct Window {
  constexpr Window(int side) : width(side), height(side) {}
  constexpr Window(int columns, int rows) : width(columns), height(rows) {}

  bool operator==(const Window&) const = default;

  int width;
  int height;
};

}  // namespace subtexel
