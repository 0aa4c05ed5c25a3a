// Tables and tiles for the general kernels, which a cached plan and a list both need.
#pragma once

#include "engines/separable/gpu/general.hpp"
#include "engines/separable/plans.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail::general {

/// Whether the recipe is one for Kernel::pairs.
bool has_tap_pairs(const Recipe& recipe);

Kernel kernel_for(const Recipe& recipe, const Layout& layout);

/// Where one axis's table lies, and the figures from which the tile sizes are chosen.
struct AxisFacts {
  AxisPlace place;
  int max_taps;
  double ratio;
  /// For the horizontal axis of Kernel::floating: n neighbouring outputs read at most (n - 1) *
  /// ratio + breadth source pixels.
  double breadth = 0;
};

/// Adds the table of recipe.x or recipe.y.
AxisFacts add_axis(PackedArrays& tables, Kernel kernel, Type type, const Recipe& recipe,
                   const Axis& axis);

/// Gathers the images of one launch. Their recipes differ only in their axes.
class Launch {
 public:
  Launch(Kernel kernel, const ResizeJob& job, const Recipe& recipe);

  /// Call this once with a route of evenly spaced images, or once for each image of a list.
  void add(const Route& route, const AxisFacts& x, const AxisFacts& y);

  /// Chooses the tiles, adds the list to `buffer`, and uploads it.
  void upload(const gpu::Limits& limits, ParameterBuffer& buffer);
  void run(gpu::Queue& queue, const std::byte* tables, bool tables_are_fresh);

 private:
  void choose_units();
  void choose_pair_rows(const gpu::Limits& limits);
  void choose_fixed_tiles();
  void choose_float_pair_rows(const gpu::Limits& limits);
  void choose_strips(const gpu::Limits& limits);
  void set_grid(int columns, int rows);
  void look_ahead(const gpu::Limits& limits);

  Kernel kernel_;
  Params params_{};
  std::vector<Entry> entries_;
  std::vector<AxisFacts> columns_;
  AxisFacts longest_rows_{};
  Shape size_{0, 0};  // of the largest picture
};

}  // namespace subtexel::detail::general
