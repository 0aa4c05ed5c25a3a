// The contract between the tensor-core resize kernel and its planner.
//
// Both passes of an 8-bit resize are banded matrix products, which mma computes exactly once each
// weight is cut into bytes; see limb_table.hpp. A block owns a strip of output columns in a band of
// output rows, and each of its warps a tile of 16 columns. It works down the band in rounds:
//   1. All threads start copying the next stage of source rows to shared memory, as they lie. YUV
//      and planar sources are turned into packed pixels on the way.
//   2. They store the results of the round before, as chunks or through a Store.
//   3. Each warp takes the channels of this round's stage apart in its registers, and multiplies
//      them by its tile's horizontal weights. Rounded to bytes, those go into its own ring of rows.
//   4. It multiplies the ring by the vertical weights of each group of 16 output rows that now has
//      all of its source rows. The results meet in shared memory as packed pixels.
// Stages and results take turns in their buffers, so a round has one barrier.
#pragma once

#include <cstddef>

#include "base/coded.hpp"
#include "base/store.hpp"
#include "base/yuv.hpp"
#include "engines/separable/gpu/limb_table.hpp"
#include "gpu/grid.hpp"
#include "gpu/image_list.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::tensor {

inline constexpr int kMaxWarps = 8;
inline constexpr int kMaxBandGroups = 16;
/// Source rows in one horizontal product. Stages and rings hold whole slabs.
inline constexpr int kSlabRows = 16;
/// One channel of a slab, after the horizontal pass.
inline constexpr int kSlabBytes = kSlabRows * kGroup;
/// A thread decodes this many pixels of a row at once.
inline constexpr int kStretch = 16;

struct Variant {
  int steps_in_registers;  ///< 0: the horizontal weights are read again for each slab
  int limbs;
  int warps_with_colour;
  int warps_with_grey;

  /// On a multiprocessor, which bounds the registers. One channel needs fewer of those.
  [[nodiscard]] constexpr int resident_warps(int channels) const {
    return channels == 1 ? warps_with_grey : warps_with_colour;
  }
};

/// The first that suits is the fastest. The last suits all weights.
inline constexpr Variant kVariants[] = {
    {2, 2, 20, 28}, {2, 3, 16, 20}, {4, 3, 16, 16}, {6, 3, 12, 12}, {0, 3, 12, 20}};

struct SourcePlane {
  const std::uint8_t* data;
  std::int64_t row_stride;
  std::int64_t image_stride;
  Extent readable;
};

/// One image of a list, or evenly spaced ones.
struct Entry {
  int precision;           ///< of both passes' weights
  gpu::Divisor stretches;  ///< in a row of the widest strip
  LimbTable across;
  LimbTable down;
  SourcePlane source[3] = {};  ///< only YUV has more than one
  std::int64_t source_plane_stride = 0;
  int first_row_parity = 0;  ///< in the whole frame, which says which rows share their chroma
  std::uint8_t* target;
  Strides target_strides;  ///< a flip has a negative one for pixels
  std::int64_t target_plane_stride;
  std::int64_t target_image_stride;
};

/// The source columns under a strip, in one plane.
struct alignas(16) StripPlane {
  const std::uint8_t* first;  ///< in row 0
  int row_stride;
  int bytes;  ///< of each row
  gpu::Readable readable;
};

/// What the phases of a block know of it. One warp works this out and leaves it at the start of
/// shared memory, so that it costs the others no time and no registers.
struct BlockFacts {
  struct alignas(16) Source {
    gpu::Divisor stretches;
    int columns;
  };
  struct alignas(16) Rounding {
    /// Half of 2^precision, four times. Were it known that they are equal, the compiler would copy
    /// one into the four registers of each product.
    gpu::Vector<int, 4> halves;
    int precision;
  };
  struct alignas(16) Tables {
    const std::byte* tile_limbs;  ///< from the block's first on
    int tile_steps;
    int tiles;
    int groups;
    int first_column;  ///< of the source, and of the stage
    int top;           ///< of the target
    Interval rows;     ///< of the source
  };
  struct alignas(16) GroupLimbs {
    const std::byte* first;  ///< the block's
    int bytes;               ///< of each group
  };
  struct alignas(16) Target {
    std::uint8_t* first;  ///< the strip's, in row 0
    std::int64_t channel_stride;
    int row_stride;
    int pixel_stride;
    int width;  ///< of the strip
    int height;
  };

  StripPlane planes[4];
  Source source;
  Rounding rounding;
  Tables tables;
  GroupLimbs group_limbs;
  Target target;
  /// The source pixels under each warp's tile, and under each group. An empty span follows those.
  Interval tile_spans[kMaxWarps];
  Interval group_spans[kMaxBandGroups + 1];
  int first_row_parity;
};

/// One member of the block's facts.
#define SUBTEXEL_BLOCK_FACT(member) \
  gpu::load_shared<decltype(BlockFacts::member)>(offsetof(BlockFacts, member))

/// Where the block's facts have the span of a tile, and of a group. They form one array.
SUBTEXEL_SHARED constexpr int tile_span_offset(int tile) {
  return int{offsetof(BlockFacts, tile_spans)} + tile * int{sizeof(Interval)};
}
SUBTEXEL_SHARED constexpr int group_span_offset(int group) {
  return tile_span_offset(kMaxWarps + group);
}

inline constexpr int kStageOffset = round_up(int{sizeof(BlockFacts)}, 128);

/// Byte offsets in shared memory.
struct SharedLayout {
  int stage_rows;
  int stage_pitch;  ///< an odd number of chunks, which spreads the rows over the banks
  int stage_bytes;  ///< of each of two, or of the only one that a short band needs
  int rings;
  int ring_slabs;
  int ring_bytes;  ///< of each warp
  int results;     ///< the first of two buffers
  int result_pitch;
  int result_rows;
  int result_bytes;
  int bytes;
};

struct Params {
  gpu::ImageList<Entry> images;
  const std::byte* tables;
  bool tables_are_fresh;  ///< the kernel before this one writes them
  gpu::TileGrid grid;     ///< strips by bands
  gpu::Divisor planes;    ///< items of an image
  int strip_width;
  int band_groups;
  gpu::Divisor row_copiers;  ///< the threads that share each row of a slab, or of a group
  SharedLayout shared;
  Packing packing;
  int source_planes;
  YuvToRgb yuv;
  /// The target has packed rows of bytes, with the channels as they were filtered. Otherwise each
  /// element goes through `store`.
  bool stores_chunks;
  /// Likewise, but it is the columns that are packed, in whole and aligned groups.
  bool stores_columns;
  gpu::Divisor result_chunks;
  bool target_is_planar;
  bool swaps;  ///< red and blue
  Type target_type;
  int target_channels;
  Store store;
};

/// `variant` indexes kVariants, and `channels` are those that are filtered.
void launch(gpu::Queue& queue, int variant, int channels, std::int64_t items, const Params& params);

}  // namespace subtexel::detail::tensor
