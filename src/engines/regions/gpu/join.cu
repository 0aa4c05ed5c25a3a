// A block first joins the runs of its tile in shared memory, and writes each one's root there as
// its parent. A second launch joins across the tiles' top and left edges. No launch repeats, so a
// region that winds through the whole image costs only longer paths, which all threads halve.
#include "engines/regions/gpu/forest.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::regions {
namespace {

using namespace gpu;

constexpr int kTileWords = 4;
constexpr int kTileHeight = kWordThreads / kTileWords;

struct JoinParams {
  PixelBits bits;
  bool links_diagonals;
  GlobalForest forest;
  NodeArray sizes;
  TileGrid tiles;
};

/// A thread's place in its tile, and the words around it.
class Place {
 public:
  SUBTEXEL_DEVICE explicit Place(const JoinParams& params) : bits_(params.bits) {
    const Tile tile = params.tiles.tile();
    column = tile.column * kTileWords + thread_index() % kTileWords;
    row = tile.row * kTileHeight + thread_index() / kTileWords;
    corner_ = bits_.index_of(tile.item, tile.row * kTileHeight, tile.column * kTileWords);
    index = index_of_thread(thread_index());
  }

  [[nodiscard]] SUBTEXEL_DEVICE int index_of_thread(int thread) const {
    return corner_ + thread / kTileWords * bits_.row_words() + thread % kTileWords;
  }

  /// The word 0 or 1 to the left and above. It is empty outside the image.
  [[nodiscard]] SUBTEXEL_DEVICE PixelWord word(int left, int above) const {
    const bool exists =
        column >= left && row >= above && column < bits_.row_words() && row < bits_.height;
    return exists ? load_at(bits_.words, index - left - above * bits_.row_words()) : PixelWord{};
  }

  [[nodiscard]] static SUBTEXEL_DEVICE bool is_left() { return thread_index() % kTileWords == 0; }
  [[nodiscard]] static SUBTEXEL_DEVICE bool is_top() { return thread_index() < kTileWords; }

  int column;
  int row;
  int index;

 private:
  const PixelBits& bits_;
  int corner_;
};

template <class Forest>
SUBTEXEL_DEVICE void join_leftwards(const Forest& forest, const NumberedWord& own,
                                    std::uint32_t cuts_left) {
  if ((own.members & own.left_is_member & ~cuts_left) != 0) join(forest, own.first, own.left_node);
}

/// Its nodes are numbered as if the threads were the words.
struct SharedForest {
  static constexpr int kPitch = kWordThreads + 1;
  static constexpr int kBytes = kPitch * kWordPixels * sizeof(Node);

  static SUBTEXEL_DEVICE int offset_of(Node node) {
    return 4 * static_cast<int>((node & 31) * kPitch + (node >> 5));
  }
  static SUBTEXEL_DEVICE Node parent(Node node) { return atomic_load_shared(offset_of(node)); }
  static SUBTEXEL_DEVICE Node lower(Node node, Node parent) {
    return atomic_min_shared(offset_of(node), parent);
  }
};

struct JoinTiles {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = JoinParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Place place(params);
    const auto in_tile = [&](int left, int above) {
      const bool is_outside = (left > 0 && Place::is_left()) || (above > 0 && Place::is_top());
      return is_outside ? PixelWord{} : place.word(left, above);
    };
    const PixelWord word = in_tile(0, 0);
    const NumberedWord own = numbered(word, thread_index(), in_tile(1, 0));
    const NumberedWord above = numbered(in_tile(0, 1), thread_index() - kTileWords, in_tile(1, 1));
    const SharedForest forest;
    if (thread_index() == 0) store_shared(SharedForest::offset_of(kSeeded), Node{kSeeded});
    if (thread_index() == 0 && block_index() == 0)
      store(params.forest.parents.at(kSeeded), Node{kSeeded});
    own.for_each_run([&](Node node, std::uint32_t pixels) {
      store_shared(SharedForest::offset_of(node),
                   (pixels & word.seeds) != 0 ? Node{kSeeded} : node);
    });
    sync_block();
    join_leftwards(forest, own, word.cuts_left);
    join_upwards(forest, own, above, word.cuts_above, params.links_diagonals);
    sync_block();
    const auto in_image = [&](Node node) {
      const int thread = static_cast<int>(node >> 5) - 1;
      return node == kSeeded ? kSeeded : first_node_of(place.index_of_thread(thread)) + (node & 31);
    };
    own.for_each_run([&](Node node, std::uint32_t /*pixels*/) {
      store(params.forest.parents.at(in_image(node)), in_image(root_of(forest, node)));
      if (params.sizes.values != nullptr) store(params.sizes.at(in_image(node)), 0U);
    });
  }
};

struct JoinSeams {
  static constexpr int kMaxThreads = kWordThreads;
  static constexpr int kMinBlocks = 6;
  using Params = JoinParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if (!Place::is_left() && !Place::is_top()) return;
    const Place place(params);
    const PixelWord word = place.word(0, 0);
    const NumberedWord own = numbered(word, place.index, place.word(1, 0));
    const NumberedWord above =
        numbered(place.word(0, 1), place.index - params.bits.row_words(), place.word(1, 1));
    if (Place::is_left()) join_leftwards(params.forest, own, word.cuts_left);
    if (Place::is_top()) {
      join_upwards(params.forest, own, above, word.cuts_above, params.links_diagonals);
    } else if (params.links_diagonals) {
      join_corners(params.forest, own, above);
    }
  }
};

}  // namespace

void join_runs(gpu::Queue& queue, const PixelBits& bits, bool links_diagonals,
               const GlobalForest& forest, const NodeArray& sizes) {
  const TileGrid tiles{Divisor(divide_up(bits.row_words(), kTileWords)),
                       Divisor(divide_up(bits.height, kTileHeight))};
  const JoinParams params{bits, links_diagonals, forest, sizes, tiles};
  launch<JoinTiles>(queue, {tiles.blocks(bits.items), kWordThreads, SharedForest::kBytes}, params);
  launch<JoinSeams>(queue, {tiles.blocks(bits.items), kWordThreads}, params);
}

}  // namespace subtexel::detail::regions
