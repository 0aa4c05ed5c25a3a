// What match() sees of one uint8 image, as docs/numerics.md defines it, without mirroring.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/pixels.hpp"

namespace subtexel::plain {

struct Grid {
  template <class Value>
  Grid(int columns, int rows, const Value& value) : width(columns), height(rows) {
    for (int i = 0; i < width * height; ++i)
      values.push_back(static_cast<int>(value(i % width, i / width)));
  }

  template <class Value>
  [[nodiscard]] Grid like(const Value& value) const {
    return {width, height, value};
  }
  [[nodiscard]] bool holds(int x, int y) const {
    return x >= 0 && x < width && y >= 0 && y < height;
  }
  /// Borders replicate.
  int operator()(int x, int y) const { return values[index(x, y)]; }
  int& at(int x, int y) { return values[index(x, y)]; }
  [[nodiscard]] std::size_t index(int x, int y) const {
    return static_cast<std::size_t>(std::clamp(y, 0, height - 1) * width +
                                    std::clamp(x, 0, width - 1));
  }

  int width;
  int height;
  std::vector<int> values;
};

inline Grid mirrored(const Grid& grid) {
  return grid.like([&](int x, int y) { return grid(grid.width - 1 - x, y); });
}

inline int rounded(double value) { return static_cast<int>(std::floor(value + 0.5)); }

/// One channel of a uint8 image.
inline Grid channel_of(const harness::Pixels& image, int c) {
  const Shape shape = image.shape;
  return {
      shape.width, shape.height, [&](int x, int y) {
        return image
            .bytes[unsigned((y * shape.width + x) * shape.channels + (shape.channels < 3 ? 0 : c))];
      }};
}

enum Sight { kSeen, kDark, kHidden };

struct View {
  std::vector<Grid> colours;  ///< in 8 bits
  Grid levels;
  Grid sight;
};

inline View mirrored(const View& view) {
  return {{mirrored(view.colours[0]), mirrored(view.colours[1]), mirrored(view.colours[2])},
          mirrored(view.levels),
          mirrored(view.sight)};
}

/// Runs of black go inward from each edge, where 16 pixels in a line along it are black.
inline Grid darkness_of(const Grid& is_black, int margin) {
  Grid dark = is_black.like([](int, int) { return kSeen; });
  const auto black_from = [&](int x, int y, int dx, int dy) {
    int count = 0;
    while (is_black.holds(x + count * dx, y + count * dy) &&
           is_black(x + count * dx, y + count * dy) != 0)
      ++count;
    return count;
  };
  for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
    for (int n = 0; n < dark.width * dark.height; ++n) {
      const int x = n % dark.width;
      const int y = n / dark.width;
      if (dark.holds(x - dx, y - dy)) continue;
      const int stretch = black_from(x, y, dy, dx) + black_from(x, y, -dy, -dx) - 1;
      if (stretch < std::min(16, dx != 0 ? dark.height : dark.width)) continue;
      for (int i = 0, end = black_from(x, y, dx, dy) + margin; i < end; ++i)
        dark.at(x + i * dx, y + i * dy) = kDark;
    }
  }
  return dark;
}

/// It is read `offset` / 64 rows further down.
inline View view_of(const harness::Pixels& image, int offset = 0, int radius = 0) {
  const Grid raw[] = {channel_of(image, 0), channel_of(image, 1), channel_of(image, 2)};
  const int rows = static_cast<int>(std::floor(offset / 64.0));
  std::vector<Grid> deep;
  std::vector<Grid> colours;
  for (const Grid& channel : raw) {
    deep.push_back(channel.like([&](int x, int y) {
      const int step = channel(x, y + rows + 1) - channel(x, y + rows);
      return rounded(257 * (channel(x, y + rows) + step * (offset / 64.0 - rows)));
    }));
    colours.push_back(channel.like([&](int x, int y) { return deep.back()(x, y) / 256; }));
  }
  const Grid levels = raw[0].like([&](int x, int y) {
    return (19595L * deep[0](x, y) + 38470L * deep[1](x, y) + 7471L * deep[2](x, y) + 32768) /
           65536;
  });
  const Grid dark = darkness_of(
      levels.like([&](int x, int y) { return raw[0](x, y) + raw[1](x, y) + raw[2](x, y) == 0; }),
      radius + 2);
  return {colours, levels,
          dark.like([&](int x, int y) { return dark(x, y + rounded(offset / 64.0)); })};
}

}  // namespace subtexel::plain
