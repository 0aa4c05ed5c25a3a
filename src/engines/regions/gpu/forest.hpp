// The union-find on the GPU, where a thread has one word. Runs end with their word, so that nodes
// need no counting: run k of word w has the node 32 (w + 1) + k.
#pragma once

#include "engines/regions/runs.hpp"
#include "gpu/grid.hpp"
#include "gpu/memory.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail::regions {

inline constexpr int kWordThreads = 256;

SUBTEXEL_DEVICE Node first_node_of(int word) { return unsigned(word + 1) * kWordPixels; }

/// Numbers the runs of the word at `index`. `left` is the word at index - 1, if links to it matter.
SUBTEXEL_DEVICE NumberedWord numbered(const PixelWord& word, int index,
                                      const PixelWord& left = {}) {
  return {word.members, run_starts(word), first_node_of(index), left.members >> 31,
          first_node_of(index - 1) + unsigned(count_bits(run_starts(left))) - 1};
}

/// Whether a word's first run continues the last one of the word before.
SUBTEXEL_DEVICE bool links_left(const NumberedWord& own, std::uint32_t cuts_left) {
  return (own.members & own.left_is_member & ~cuts_left) != 0;
}

/// The columns at which a run of one row meets a run of the other, without those that a link to
/// their left implies. A diagonal link counts at its right end.
SUBTEXEL_DEVICE std::uint32_t links_above(const NumberedWord& own, const NumberedWord& above,
                                          std::uint32_t cuts_above, bool links_diagonals) {
  if (!links_diagonals) return straight_links(own, above, cuts_above);
  return (own.starts & (above.members | above.members << 1 | above.left_is_member)) |
         (above.starts & (own.members | own.members << 1 | own.left_is_member));
}

/// A 32-bit value for each node, ordered by the run's number within its word and then by the word.
/// Most words have few runs, so this keeps the values in use dense, and neighbouring threads'
/// accesses coalesce.
struct NodeArray {
  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t* at(Node node) const {
    return values + ((node & 31) * pitch + (node >> 5));
  }

  std::uint32_t* values = nullptr;
  std::uint32_t pitch = 0;
};

class NodeMemory {
 public:
  NodeMemory(ContextState& state, const PixelBits& bits)
      : pitch_(unsigned(bits.index_of(bits.items, 0) + 1)),
        memory_(state, std::size_t{pitch_} * kWordPixels * sizeof(Node)) {}

  [[nodiscard]] NodeArray array() const {
    return {reinterpret_cast<std::uint32_t*>(memory_.data()), pitch_};
  }

 private:
  std::uint32_t pitch_;
  Scratch memory_;
};

/// The forest in global memory. Parents are read by plain loads through the L1 cache, so that
/// threads do not contend at a large region's root. A stale parent is harmless: it is still in the
/// same region, and the atomic in lower() returns the current one.
struct GlobalForest {
  [[nodiscard]] SUBTEXEL_DEVICE Node parent(Node node) const {
    return node == kSeeded ? kSeeded : gpu::load<Node>(parents.at(node));
  }
  SUBTEXEL_DEVICE Node lower(Node node, Node parent) const {
    return gpu::atomic_min(parents.at(node), parent);
  }

  NodeArray parents;
};

/// A thread for each word, in raster order. A block stays within one item.
struct WordGrid {
  explicit WordGrid(const PixelBits& pixel_bits)
      : bits(pixel_bits), item_blocks(divide_up(bits.item_words(), kWordThreads)) {}

  [[nodiscard]] std::int64_t blocks() const {
    return std::int64_t{bits.items} * item_blocks.value();
  }

  /// This thread's word, or -1.
  [[nodiscard]] SUBTEXEL_DEVICE int word_index() const {
    const auto [item, block] = item_blocks.divide(static_cast<int>(gpu::block_index()));
    const int word = block * kWordThreads + gpu::thread_index();
    return word < bits.item_words() ? item * bits.item_words() + word : -1;
  }

  /// An `index` of -1 gives a word without members.
  [[nodiscard]] SUBTEXEL_DEVICE NumberedWord word_at(int index) const {
    return numbered(index < 0 ? PixelWord{} : gpu::load_at(bits.words, index), index);
  }

  PixelBits bits;
  gpu::Divisor item_blocks;
};

struct JoinParams {
  PixelBits bits;
  bool links_diagonals;
  bool may_have_cuts;
  GlobalForest forest;
  NodeArray sizes = {};  ///< if it has values, each run's is set to 0
};

inline constexpr int kTileWords = 4;
inline constexpr int kTileHeight = kWordThreads / kTileWords;

inline gpu::TileGrid tiles_of(const PixelBits& bits) {
  return {gpu::Divisor(divide_up(bits.row_words(), kTileWords)),
          gpu::Divisor(divide_up(bits.height, kTileHeight))};
}

/// Joins the runs within each tile, and makes each run's parent its root in that tile.
void join_tiles(gpu::Queue& queue, const JoinParams& params);

/// Builds the forest of all regions: within the tiles, and then between them.
void join_runs(gpu::Queue& queue, const JoinParams& params);

}  // namespace subtexel::detail::regions
