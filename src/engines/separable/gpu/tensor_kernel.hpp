// The parameters that the tensor-core resize kernel and its planner share.
//
// Both passes of an 8-bit resize are banded matrix products, which mma computes exactly once each
// weight is cut into bytes; see limb_table.hpp. A block owns a strip of output columns in a band of
// output rows, and each of its warps a tile of 16 columns. It works down the band in rounds, each
// of which takes one stage of source rows:
//   1. All threads start copying the next stage to shared memory, at the source's own alignment.
//      YUV and planar sources are turned into packed pixels on the way.
//   2. They store the results of the round before, as chunks or through a Store.
//   3. Each warp de-interleaves this round's stage in its registers, and multiplies each channel by
//      its tile's horizontal weights. The sums are rounded to bytes and go into the warp's ring.
//   4. Each warp multiplies its ring by the vertical weights of each group of 16 output rows that
//      now has all of its source rows. The results go to shared memory as packed pixels.
// Stages and results are both double-buffered, so a round needs only one barrier.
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
/// The bytes of one channel of one tile's slab, after the horizontal pass.
inline constexpr int kSlabBytes = kSlabRows * kGroup;
/// A thread decodes this many pixels of a row at once.
inline constexpr int kStretch = 16;

/// One compiled form of the kernel. Holding more weights in registers leaves room for fewer warps.
struct Variant {
  int steps_in_registers;  ///< of horizontal weights; with 0, each slab loads them again
  int limbs;
  int warps_with_colour;
  int warps_with_grey;

  /// The warps that must fit on a multiprocessor, which limits each thread's registers. A single
  /// channel needs fewer registers.
  [[nodiscard]] constexpr int resident_warps(int channels) const {
    return channels == 1 ? warps_with_grey : warps_with_colour;
  }
};

/// Ordered from fastest to slowest, so the planner takes the first that can hold a table's weights.
/// The last can hold any.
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
  /// Whether the crop starts at an odd row of the frame, which decides the rows that share chroma.
  int first_row_parity = 0;
  std::uint8_t* target;
  Strides target_strides;  ///< the pixel stride is negative for a flip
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

/// The addresses and bounds that a block's phases need. One warp computes them and stores them at
/// the start of shared memory, so that the other warps spend no instructions or registers on them.
struct BlockFacts {
  struct alignas(16) Source {
    gpu::Divisor stretches;
    int columns;
  };
  struct alignas(16) Rounding {
    /// Four copies of 2^(precision - 1), with which an mma accumulator starts. One load fills all
    /// four registers. If the compiler knew that they are equal, it would copy one into the four
    /// registers of each product.
    gpu::Vector<int, 4> halves;
    int precision;
  };
  struct alignas(16) Tables {
    const std::byte* tile_limbs;  ///< the horizontal weights of the block's first tile
    int tile_steps;
    int tiles;
    int groups;
    int first_column;  ///< the source column at which each row of a stage starts
    int top;           ///< the band's first output row
    Interval rows;     ///< the source rows under the band
  };
  struct alignas(16) GroupLimbs {
    const std::byte* first;  ///< the vertical weights of the block's first group
    int bytes;               ///< of each group
  };
  struct alignas(16) Target {
    std::uint8_t* first;  ///< the strip's first pixel in row 0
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
  /// The source columns under each warp's tile, and the source rows under each group. An empty span
  /// marks the end of the groups.
  Interval tile_spans[kMaxWarps];
  Interval group_spans[kMaxBandGroups + 1];
  int first_row_parity;
};

/// One member of the block's facts.
#define SUBTEXEL_BLOCK_FACT(member) \
  gpu::load_shared<decltype(BlockFacts::member)>(offsetof(BlockFacts, member))

/// The shared offsets of a tile's span and of a group's. The two arrays are adjacent, so a negative
/// `group` addresses the tiles' spans.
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
  int stage_bytes;  ///< of one buffer; there are two, unless one holds the whole band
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
  bool tables_are_fresh;  ///< the previous kernel writes the tables, so await it first
  gpu::TileGrid grid;     ///< strips by bands
  gpu::Divisor planes;    ///< items of an image
  int strip_width;
  int band_groups;
  gpu::Divisor row_copiers;  ///< the threads that share each row of a slab, or of a group
  SharedLayout shared;
  Packing packing;
  int source_planes;
  YuvToRgb yuv;
  /// Whether the target has packed rows of bytes, with the channels that were filtered and in their
  /// order. The results can then be copied in chunks.
  bool stores_chunks;
  /// Whether the same holds of the transposed target, whose columns must also be aligned to 8 bytes
  /// and be whole groups long. If neither flag is set, each element goes through `store`.
  bool stores_columns;
  gpu::Divisor result_chunks;
  bool target_is_planar;
  bool swaps;  ///< whether the store exchanges red and blue
  Type target_type;
  int target_channels;
  Store store;
};

/// `variant` indexes kVariants, and `channels` are those that are filtered.
void launch(gpu::Queue& queue, int variant, int channels, std::int64_t items, const Params& params);

}  // namespace subtexel::detail::tensor
