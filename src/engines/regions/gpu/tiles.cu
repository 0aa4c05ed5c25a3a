// Union-find within a tile of 128x64 pixels, in shared memory, with a thread for each word. A
// prefix sum numbers the tile's runs consecutively. Most runs touch only one run above, so each
// first takes the leftmost such run as its parent, with a plain store. After the paths are
// flattened, the remaining links are merged with atomics. A second flattening gives each run its
// root, which is written to the global forest.
#include "engines/regions/gpu/forest.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::regions {
namespace {

using namespace gpu;

struct JoinTiles {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    JoinParams join;
    TileGrid tiles;
    Node most_nodes;
  };

  // Shared memory has each thread's first node, then each node's parent, and then each node's
  // place, which is 32 times its thread plus its number in that word.
  static constexpr int kFirsts = kBlockSumBytes;
  static constexpr int kParents = kFirsts + 4 * kWordThreads;
  /// One slot of padding after every 32 avoids bank conflicts when each word has 16 or 32 runs.
  static SUBTEXEL_SHARED int slot_of(Node node) { return static_cast<int>(node + node / 32); }
  static SUBTEXEL_SHARED int parent_offset(Node node) { return kParents + 4 * slot_of(node); }
  static SUBTEXEL_SHARED int place_offset(const Params& params, Node node) {
    return parent_offset(params.most_nodes) + 2 * slot_of(node);
  }

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const JoinParams& join = params.join;
    const PixelBits& bits = join.bits;
    const Tile tile = params.tiles.tile();
    const int corner = bits.index_of(tile.item, tile.row * kTileHeight, tile.column * kTileWords);
    const auto index_of = [&](unsigned thread) {
      return corner + int(thread / kTileWords) * bits.row_words() + int(thread % kTileWords);
    };
    const int column = thread_index() % kTileWords;
    const int row = thread_index() / kTileWords;
    const bool exists = tile.column * kTileWords + column < bits.row_words() &&
                        tile.row * kTileHeight + row < bits.height;
    const PixelWord* address = bits.words + index_of(unsigned(thread_index()));
    const PixelWord word = exists ? load<PixelWord>(address) : PixelWord{};
    const PixelWord upper =
        exists && row > 0 ? load<PixelWord>(address - bits.row_words()) : PixelWord{};

    const BlockSums runs = block_sums(unsigned(count_bits(run_starts(word))), 0);
    const NumberedWord own = in_tile(word, runs.before + 1);
    store_shared(kFirsts + 4 * thread_index(), own.first);
    if (thread_index() == 0) store_shared(parent_offset(kSeeded), Node{kSeeded});
    sync_block();
    const NumberedWord above =
        in_tile(upper, load_shared<Node>(kFirsts + 4 * greater(thread_index() - kTileWords, 0)));

    // `reach` gives the columns at which links_above() reports the links of `pixels`. Links between
    // two seeds are dropped, since both runs already have kSeeded as their parent.
    const auto reach = [&](std::uint32_t pixels) {
      return pixels | pixels << int{join.links_diagonals};
    };
    std::uint32_t links = links_above(own, above, word.cuts_above, join.links_diagonals) &
                          ~(reach(word.seeds) & reach(upper.seeds));
    own.for_each_run([&](Node node, std::uint32_t pixels) {
      const bool has_seed = (word.seeds & pixels) != 0;
      const std::uint32_t link = has_seed ? 0 : lowest_bit(links & reach(pixels));
      links -= link;
      store_shared(parent_offset(node),
                   link != 0 ? above.node_at(link) : (has_seed ? Node{kSeeded} : node));
      store_shared(place_offset(params, node),
                   static_cast<std::uint16_t>(32 * thread_index() + int(node - own.first)));
    });
    flatten(runs.total);
    if (links_left(own, word.cuts_left)) merge(own.first, own.left_node);
    for (; links != 0; links &= links - 1)
      merge(own.node_at(lowest_bit(links)), above.node_at(lowest_bit(links)));
    flatten(runs.total);

    const Node first = first_node_of(index_of(unsigned(thread_index())));
    SUBTEXEL_NO_UNROLL
    for (Node run = 0, count = unsigned(count_bits(own.starts)); run < count; ++run) {
      Node root = load_shared<Node>(parent_offset(own.first + run));
      if (root != kSeeded) {
        const unsigned place = load_shared<std::uint16_t>(place_offset(params, root));
        root = first_node_of(index_of(place / 32)) + place % 32;
      }
      store(join.forest.parents.at(first + run), root);
      if (join.sizes.values != nullptr) store(join.sizes.at(first + run), 0U);
    }
  }

  // Numbers a word within the tile. Nodes are consecutive, so the last run of the word to the left
  // is first - 1. All lanes call this, since it shuffles.
  static SUBTEXEL_DEVICE NumberedWord in_tile(const PixelWord& word, Node first) {
    const std::uint32_t left = from_lane(word.members, lane_index() - 1);
    return {word.members, run_starts(word), first,
            thread_index() % kTileWords == 0 ? 0 : left >> 31, first - 1};
  }

  // Makes each node's root its parent, with barriers before and after. Nodes are taken in turns, in
  // rising order. Those of earlier turns already point at their roots, so a search ends one step
  // after it reaches one of them.
  static SUBTEXEL_DEVICE void flatten(Node last) {
    sync_block();
    SUBTEXEL_NO_UNROLL
    for (Node first = 1; first <= last; first += kWordThreads) {
      const Node node = first + unsigned(thread_index());
      Node root = node <= last ? node : kSeeded;
      for (Node below = root + 1; root != below;) {
        below = load_shared<Node>(parent_offset(root));
        root = load_shared<Node>(parent_offset(below));
      }
      sync_block();
      if (node <= last) store_shared(parent_offset(node), root);
      sync_block();
    }
  }

  // Unites two sets without finding their roots. The higher node takes the lower as its parent by
  // an atomic minimum. If it already had a parent, the loop goes on to unite that with the lower.
  static SUBTEXEL_DEVICE void merge(Node a, Node b) {
    a = atomic_load_shared(parent_offset(a));
    b = atomic_load_shared(parent_offset(b));
    while (a != b) {
      const Node high = greater(a, b);
      a = lesser(a, b);
      b = atomic_min_shared(parent_offset(high), a);
      if (b == high) break;
    }
  }
};

}  // namespace

void join_tiles(gpu::Queue& queue, const JoinParams& join) {
  const Node most_runs = join.may_have_cuts ? kWordPixels : kWordPixels / 2;
  const JoinTiles::Params params{join, tiles_of(join.bits), kWordThreads * most_runs + 1};
  launch<JoinTiles>(queue,
                    {params.tiles.blocks(join.bits.items), kWordThreads,
                     JoinTiles::place_offset(params, params.most_nodes)},
                    params);
}

}  // namespace subtexel::detail::regions
