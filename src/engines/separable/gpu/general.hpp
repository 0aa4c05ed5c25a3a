// The contract between the planners and all resize kernels but the one for the tensor cores. Each
// takes any strides and ratio, for evenly spaced images or for a list of any sizes, in one launch.
#pragma once

#include "engines/separable/gpu/axis_table.hpp"
#include "engines/separable/job.hpp"
#include "gpu/grid.hpp"
#include "gpu/image_list.hpp"
#include "gpu/lookahead.hpp"

namespace subtexel::detail::general {

/// Each has a file of its name, which starts with its scheme.
enum class Kernel { nearest, pairs, fixed, float_pairs, floating, converting_float };

/// Where an axis's two arrays lie among the tables of a launch. Most are those of an AxisTable,
/// with float weights stored as their bits. Otherwise `windows` holds, for each output,
///   - a source index, for Kernel::nearest;
///   - a TapPair, for Kernel::pairs;
///   - a FloatPair, for Kernel::float_pairs.
/// Going down, Kernel::floating has a RowGroup for every four outputs, and RowWeights.
struct AxisPlace {
  std::int64_t windows;
  std::int64_t weights;
  int size;
  int precision;

  [[nodiscard]] SUBTEXEL_SHARED AxisTable<std::int32_t> in(const std::byte* tables) const {
    return {reinterpret_cast<const Interval*>(tables + windows),
            reinterpret_cast<const std::int32_t*>(tables + weights), size};
  }

  template <class T>
  [[nodiscard]] SUBTEXEL_DEVICE T window(const std::byte* tables, int index) const {
    return gpu::load_at(reinterpret_cast<const T*>(tables + windows), index);
  }
};

/// The source pixels of a window, which are the same if it has only one tap.
struct alignas(16) FloatPair {
  int index[2];
  float weight[2];
};

inline constexpr int kRowsInGroup = 4;
/// The weights of one tap, for each output of a group. Outside an output's window it is 0 for an
/// integer source, and NaN for any other, whose own NaNs must not spread.
using RowWeights = gpu::Vector<float, kRowsInGroup>;

/// Where the windows overlap much, a tap is one source row, which is read once for all outputs.
/// Otherwise each output reads its own rows, and tap n is the nth of those.
struct alignas(16) RowGroup {
  gpu::Vector<int, kRowsInGroup> firsts;  ///< each window's first source row
  int last;                               ///< of all windows
  int taps;
  int weights;  ///< the index of the first tap's
  int shares_rows;
};

struct Entry {
  /// For Coding::pixels, the crop and the transposition have been applied to its batches.
  Route route;
  AxisPlace x;
  AxisPlace y;
  int strip_width;  ///< for Kernel::floating
};

inline constexpr int kThreads = 256;
/// The rows of a thread of Kernel::nearest, and those that one of Kernel::pairs has in flight.
inline constexpr int kNearestRows = 8;
inline constexpr int kPairRows = 4;
/// The warps in a block of either kernel for pairs.
inline constexpr int kPairWarps = 4;
/// The columns of elements that a thread of Kernel::float_pairs has.
inline constexpr int kFloatPairColumns = 4;
/// Neighbouring source elements that a thread of Kernel::floating filters.
inline constexpr int kQuad = 4;

/// The classes that read 8-bit sources. Each can stand in for those before it that serve the same
/// coding.
enum class SourceKind { packed_rgb, picked, yuv, converted };

struct Params {
  gpu::ImageList<Entry> images;
  const std::byte* tables;
  bool tables_are_fresh;  ///< the kernel before this one writes them
  Load load;
  Store store;
  SourceKind source_kind;
  bool is_plain;
  bool is_opencvs;  ///< Kernel::pairs has Method::opencv_linear
  bool premultiply;
  bool has_headroom;
  bool linear_light;
  bool long_windows;  ///< one has more than kTapsPerBlock taps
  /// What all sources, and all targets, have packed rows at multiples of. It is a power of two up
  /// to 16, or 0 if some rows are not packed.
  int source_alignment;
  int target_alignment;
  /// Kernel::nearest moves units of this many bytes, and joins `units_in_store` of them.
  int unit_bytes;
  int units_in_store;
  gpu::Divisor units_in_pixel;  ///< or elements, for the floating-point kernels
  int threads;
  gpu::Divisor tile_width;
  int tile_height;
  gpu::TileGrid grid;
  gpu::Divisor planes;
  std::int64_t items;
  gpu::Lookahead lookahead;  ///< for the two kernels for pairs
};

/// An item's entry, and its place there.
struct Item {
  SUBTEXEL_DEVICE Item(const Params& params, int item) : Item(params, params.planes.divide(item)) {}

  [[nodiscard]] SUBTEXEL_DEVICE std::uint8_t* origin(const Batch& batch) const {
    return batch.data + image * batch.image_stride + plane * batch.plane_stride;
  }

  const Entry& entry;
  int image;
  int plane;
  int index;  ///< as Batch::origin() takes it

 private:
  SUBTEXEL_DEVICE Item(const Params& params, gpu::Divisor::Result place)
      : entry(params.images[place.quotient]),
        image(params.images.index_in_entry(place.quotient)),
        plane(place.remainder),
        index(image * params.planes.value() + plane) {}
};

void launch_nearest(gpu::Queue& queue, const Params& params);
void launch_pairs(gpu::Queue& queue, const Params& params);
void launch_fixed(gpu::Queue& queue, const Params& params);
void launch_float_pairs(gpu::Queue& queue, const Params& params);
void launch_floating(gpu::Queue& queue, const Params& params);
void launch_converting_float(gpu::Queue& queue, const Params& params);

}  // namespace subtexel::detail::general
