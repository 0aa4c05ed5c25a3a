// What all filters share. Their sources are of the four pixel types or int16. A target has its
// source's shape, and may overlap it.
#pragma once

#include "subtexel/border.hpp"
#include "subtexel/fill.hpp"

namespace subtexel {

/// The longest side of a filter's window.
inline constexpr int kMaxWindowSide = (1 << 16) - 1;

/// The pixels that a filter sees. The output pixel lies at (width / 2, height / 2) in it.
struct Window {
  constexpr Window(int side) : width(side), height(side) {}
  constexpr Window(int columns, int rows) : width(columns), height(rows) {}

  bool operator==(const Window&) const = default;

  int width;
  int height;
};

}  // namespace subtexel
