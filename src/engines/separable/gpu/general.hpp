// The contract between the general resize kernels and their planners. These take any strides,
// ratio, load and store, for evenly spaced images or for a list of any sizes, in one launch.
#pragma once

#include "engines/separable/convolution.hpp"
#include "engines/separable/gpu/axis_table.hpp"
#include "engines/separable/job.hpp"
#include "gpu/grid.hpp"
#include "gpu/image_list.hpp"

namespace subtexel::detail::general {

/// Where an AxisTable lies among the tables of a launch. Float weights are stored as their bits,
/// and OpenCV's pairs as windows of one or two pixels that always have two weights.
struct AxisPlace {
  std::int64_t windows;
  std::int64_t weights;
  int size;
  int precision;

  [[nodiscard]] SUBTEXEL_SHARED AxisTable<std::int32_t> in(const std::byte* tables) const {
    return {reinterpret_cast<const Interval*>(tables + windows),
            reinterpret_cast<const std::int32_t*>(tables + weights), size};
  }
};

struct Entry {
  Route route;
  AxisPlace x;
  AxisPlace y;
};

inline constexpr int kThreads = 256;

/// The classes that read 8-bit sources. Each can stand in for those before it that serve the same
/// coding.
enum class SourceKind { packed_rgb, picked, yuv, converted };

struct Params {
  gpu::ImageList<Entry> images;
  const std::byte* tables;
  Load load;
  Store store;
  SourceKind source_kind;
  bool premultiply;
  gpu::Divisor tile_width;
  int tile_height;
  gpu::TileGrid grid;
  std::int64_t items;

  [[nodiscard]] gpu::LaunchShape shape(int shared_bytes) const {
    return {grid.blocks(items), kThreads, shared_bytes};
  }
};

void launch_fixed(gpu::Queue& queue, const Params& params);
void launch_opencv_linear(gpu::Queue& queue, const Params& params);
/// Its tiles are a warp wide.
void launch_float(gpu::Queue& queue, const Params& params);

/// What the device needs to build the table of one axis.
struct AxisOrder {
  Convolution convolution;
  int offset;
  AxisPlace place;
};

/// Builds Pillow's weights for box, linear or cubic. `orders` is on the device.
void launch_weights(gpu::Queue& queue, Filter filter, const AxisOrder* orders, std::int64_t count,
                    int longest, std::byte* tables);

}  // namespace subtexel::detail::general
