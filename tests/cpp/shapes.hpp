// Masks that are hard for a search for connected regions, and the plain definition of that search.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "harness/pixels.hpp"

namespace subtexel::harness {

inline Pixels drawn(Shape shape, const std::function<int(int x, int y)>& level) {
  Pixels image(Type::uint8, shape);
  auto pixel = image.bytes.begin();
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) *pixel++ = static_cast<std::uint8_t>(level(x, y));
  }
  return image;
}

/// One line of that width, which starts at the top left corner and turns inwards.
inline Pixels spiral(Shape shape, int line, int level) {
  return drawn(shape, [=](int column, int row) {
    const int x = column / line;
    const int y = row / line;
    const int ring = std::min({x, y, (shape.width - 1) / line - x, (shape.height - 1) / line - y});
    // Each ring is cut below its top left corner, and leads on to the next there.
    const bool is_at_cut = x == ring && y == ring + 1;
    return (ring % 2 == 0) != is_at_cut ? level : 0;
  });
}

/// By flood fill from each first pixel.
inline std::vector<double> plain_labels(const Pixels& mask, int connectivity) {
  const std::vector<double> values = mask.values();
  const int width = mask.shape.width;
  const int height = mask.shape.height;
  std::vector<double> labels(values.size());
  std::vector<std::pair<int, int>> open;
  double last = 0;
  const auto reach = [&](int x, int y, double label) {
    if (x < 0 || x >= width || y < 0 || y >= height) return false;
    const auto index = static_cast<std::size_t>(y * width + x);
    if (values[index] == 0 || labels[index] != 0) return false;
    labels[index] = label;
    open.emplace_back(x, y);
    return true;
  };
  for (int first = 0; first < width * height; ++first) {
    if (reach(first % width, first / width, last + 1)) ++last;
    while (!open.empty()) {
      const auto [x, y] = open.back();
      open.pop_back();
      for (int step = 0; step < 9; ++step) {
        if (connectivity == 8 || step % 2 == 1) reach(x + step % 3 - 1, y + step / 3 - 1, last);
      }
    }
  }
  return labels;
}

}  // namespace subtexel::harness
