// The parameters that the general resize kernels share with their planners. These are the kernels
// that Kernel lists. One launch takes either evenly spaced images, or a list of any sizes.
#pragma once

#include "engines/separable/gpu/axis_table.hpp"
#include "engines/separable/job.hpp"
#include "gpu/grid.hpp"
#include "gpu/image_list.hpp"
#include "gpu/lookahead.hpp"

namespace subtexel::detail::general {

/// Each kernel is in the .cu file of the same name, which starts with its scheme.
enum class Kernel { nearest, pairs, fixed, float_pairs, floating, converting_float };

/// The byte offsets of one axis's two arrays among a launch's tables. By default the arrays form an
/// AxisTable, with float weights stored as their bits. For three kernels there are no separate
/// weights, and `windows` holds, for each output,
///   - a source index, for Kernel::nearest;
///   - a TapPair, for Kernel::pairs;
///   - a FloatPair, for Kernel::float_pairs.
/// The vertical axis of Kernel::floating has RowGroups at `windows`, and RowWeights at `weights`.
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

/// The two taps of one output. Both indices are equal if its window has only one tap.
struct alignas(16) FloatPair {
  int index[2];
  float weight[2];
};

inline constexpr int kRowsInGroup = 4;
/// The weights of one tap, for each output row of a group. Outside a row's window, the weight is 0
/// for an integer source. For a floating-point source it is NaN, which tells the kernel to skip the
/// tap: multiplying by 0 would spread the source's NaNs and infinities.
using RowWeights = gpu::Vector<float, kRowsInGroup>;

/// The kernel loads this many source rows before it uses any, so a group's weights are padded to a
/// multiple of it.
inline constexpr int kRowsInFlight = 4;

/// The vertical windows of kRowsInGroup output rows. If they overlap enough, `shares_rows` is set,
/// and tap n is source row firsts[0] + n, which is read once for all outputs. Otherwise each output
/// i reads its own rows, and its tap n is row firsts[i] + n.
struct alignas(16) RowGroup {
  gpu::Vector<int, kRowsInGroup> firsts;  ///< each window's first source row
  int last;                               ///< the last source row of any window
  int taps;
  int weights;  ///< the index of the first tap's RowWeights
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
/// The output rows that a thread of Kernel::nearest copies.
inline constexpr int kNearestRows = 8;
/// The output rows that a thread of Kernel::pairs has in flight.
inline constexpr int kPairRows = 4;
/// The warps in a block of Kernel::pairs or Kernel::float_pairs.
inline constexpr int kPairWarps = 4;
/// The columns of elements that a thread of Kernel::float_pairs has.
inline constexpr int kFloatPairColumns = 4;
/// Neighbouring source elements that a thread of Kernel::floating filters.
inline constexpr int kQuad = 4;

/// Selects the class of general_io.hpp that reads an 8-bit source. A later one can read whatever an
/// earlier one of the same coding can, so a list uses the greatest that any of its images needs.
enum class SourceKind { packed_rgb, picked, yuv, converted };

struct Params {
  gpu::ImageList<Entry> images;
  const std::byte* tables;
  bool tables_are_fresh;  ///< the previous kernel writes the tables, so await it first
  Load load;
  Store store;
  SourceKind source_kind;
  bool is_plain;
  bool is_opencvs;  ///< Kernel::pairs uses the arithmetic of Method::opencv_linear
  bool premultiply;
  bool has_headroom;
  bool linear_light;
  bool long_windows;  ///< some window has more than kTapsPerBlock taps
  /// The alignment in bytes that all rows of all sources have, and likewise for the targets. It is
  /// a power of two up to 16, or 0 if some rows are not packed.
  int source_alignment;
  int target_alignment;
  /// Kernel::nearest moves units of this many bytes, and joins `units_in_store` of them.
  int unit_bytes;
  int units_in_store;
  gpu::Divisor units_in_pixel;  ///< the floating-point kernels' unit is an element
  int threads;
  gpu::Divisor tile_width;
  int tile_height;
  gpu::TileGrid grid;
  gpu::Divisor planes;
  std::int64_t items;
  gpu::Lookahead lookahead;  ///< for Kernel::pairs and Kernel::float_pairs
};

/// Finds an item's entry in the list, and its image and plane within that entry.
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
