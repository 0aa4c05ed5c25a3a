// What the decoder's kernels share. They run in this order, each over all files of a job:
//
//   unstuff.cu      removes the stuffed zeros and the markers, which leaves a plain stream of bits;
//   synchronise.cu  finds the decoder's state at the start of each stretch of that stream;
//   index.cu        finds where each block's AC codes start, and its DC difference;
//   prefix_sums.cu  turns those differences into DC values;
//   blocks.cu       decodes and transforms each block, with a thread for each;
//   colour.cu       upsamples the chroma, and writes pixels.
//
// So coefficients never reach global memory, and a crop skips the blocks outside it.
#pragma once

#include "engines/jpeg/header.hpp"
#include "gpu/grid.hpp"
#include "gpu/ragged_grid.hpp"

namespace subtexel::detail::jpeg {

/// A thread block unstuffs a piece of this many bytes.
inline constexpr int kPieceBytes = 8192;

/// A thread walks a stretch of the stream, and a thread block a group of stretches.
inline constexpr int kStretchBits = 512;
inline constexpr int kGroupStretches = 256;
inline constexpr int kGroupBytes = kGroupStretches * kStretchBits / 8;
/// The bytes that a kernel may read past the end of a group or a stream: enough for the longest
/// flat MCU, plus the three words that a BitReader holds.
inline constexpr int kSpareBytes = 64;

inline constexpr int kLookupBits = 10;

/// A Huffman code for decoding. The stream's next kLookupBits index `symbols`; see Symbol.
struct Lookup {
  std::uint16_t symbols[1 << kLookupBits];
  HuffmanCode code;
};

struct Status {
  int stream_bytes;  ///< 0 if the scan has too few markers
  int is_complete;   ///< its last block was found
  int is_damaged;
  int overflows;

  [[nodiscard]] SUBTEXEL_SHARED bool is_indexed() const {
    return is_complete != 0 && is_damaged == 0;
  }
};

struct GroupState {
  std::uint32_t entry;  ///< the state from which the group's first stretch was last walked
  /// The number of blocks that end in the group.
  std::uint32_t blocks;
};

/// Locates the blocks at one place of the MCU in a Scan's index. The block at that place of MCU m
/// has the entry first + m * step.
struct alignas(8) Entries {
  int first;
  int step;
};

/// One file's stream. A segment is one restart interval, or the whole stream if the file has no
/// restart markers.
struct Scan {
  const CodePair* codes;
  const std::uint8_t* stuffed;  ///< an end marker follows the file's last byte
  int stuffed_bytes;
  int segments;
  int segment_blocks;
  int blocks;
  int places;  ///< blocks in an MCU
  int pairs;
  std::uint32_t pair_at_place;  ///< two bits for each place: the index of its pair of codes
  int flat_mcu_bits;
  Entries entries[kMostBlocksInMcu];

  Status* status;
  std::uint32_t* piece_counts;
  std::uint8_t* stream;
  int* segment_ends;     ///< in bits
  Lookup* lookups;       ///< DC and then AC, for each pair
  std::uint32_t* exits;  ///< of each stretch; see Walk
  GroupState* groups;
  /// The index has an entry for each block, grouped by component and otherwise in the stream's
  /// order. `positions` holds the bit at which a block's AC codes start. `dc_sums` holds its DC
  /// difference, and later the prefix sum of those.
  int* positions;
  std::uint32_t* dc_sums;
};

/// One component's samples.
struct Samples {
  std::uint8_t* samples;
  int pitch;  ///< a multiple of 16
  int width;  ///< without the blocks' padding
  int height;
};

/// The blocks of one component that a region needs.
struct BlockRange {
  int scan;
  int index;  ///< of the component
  Component component;
  const std::uint8_t* quantisers;
  int first_entry;
  int mcu_columns;
  gpu::Divisor segment_entries;
  int side;  ///< of a decoded block: 8, or fewer samples at a reduced size
  int left = 0;
  int top = 0;
  gpu::Divisor columns = {};
  int count = 0;
  Samples plane = {};
};

inline constexpr int kBlockThreads = 256;

inline constexpr int kTileWidth = 128;
inline constexpr int kTileHeight = 32;

/// Planes, and the pixels that are made from them.
struct Picture {
  Samples planes[kMostComponents];
  bool is_grey;
  bool halved_across;  ///< the chroma
  bool halved_down;
  bool interpolates;  ///< or else chroma samples are repeated
  bool blue_first;
  int channels;
  Rect region;  ///< its left edge is a multiple of 8
  gpu::Divisor tile_columns;
  std::uint8_t* pixels;
  std::int64_t pitch;
};

struct ScanList {
  const Scan* scans;
  int count;
  int most_pairs;
};

void unstuff(gpu::Queue& queue, const ScanList& list, const gpu::RaggedGrid& pieces);
void build_lookups(gpu::Queue& queue, const ScanList& list);
void synchronise(gpu::Queue& queue, const ScanList& list, const gpu::RaggedGrid& groups);
void index_blocks(gpu::Queue& queue, const ScanList& list, const gpu::RaggedGrid& groups);
void decode_blocks(gpu::Queue& queue, const ScanList& list, const BlockRange* ranges,
                   const gpu::RaggedGrid& parts);
void write_pixels(gpu::Queue& queue, const Picture* pictures, const gpu::RaggedGrid& tiles);

}  // namespace subtexel::detail::jpeg
