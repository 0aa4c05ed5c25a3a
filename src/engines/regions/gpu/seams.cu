// Joins regions across the top and left edges of the tiles. A block takes one tile, with a thread
// for each pixel on those edges. The union-find is lock-free, so one launch is enough whatever the
// shapes. A region that winds through the whole image only makes longer paths, which every find
// halves.
#include "engines/regions/gpu/forest.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::regions {
namespace {

using namespace gpu;

constexpr int kTopThreads = kTileWords * kWordPixels;

struct SeamParams {
  JoinParams join;
  TileGrid tiles;
};

/// Two nodes of one region. Both are kSeeded where there is no link.
struct Link {
  Node own = kSeeded;
  Node other = kSeeded;
};

SUBTEXEL_DEVICE Link link_of_thread(const SeamParams& params) {
  const PixelBits& bits = params.join.bits;
  const Tile tile = params.tiles.tile();
  const bool is_top = thread_index() < kTopThreads;
  const int column = tile.column * kTileWords + (is_top ? warp_index() : 0);
  const int row = tile.row * kTileHeight + (is_top ? 0 : thread_index() - kTopThreads);
  if (column >= bits.row_words() || row >= bits.height) return {};
  const int index = bits.index_of(tile.item, row, column);
  const auto word_at = [&](int left, int up) {
    return column >= left && row >= up ? load_at(bits.words, index - left - up * bits.row_words())
                                       : PixelWord{};
  };
  const PixelWord word = word_at(0, 0);
  const NumberedWord own = numbered(word, index, word_at(1, 0));
  const NumberedWord above = numbered(word_at(0, 1), index - bits.row_words(), word_at(1, 1));
  std::uint32_t links = links_above(own, above, word.cuts_above, params.join.links_diagonals);
  if (!is_top) {
    // On the left edge, a link to the left makes the diagonal ones redundant, and join_tiles() has
    // already made the link straight up.
    if (links_left(own, word.cuts_left)) return {own.first, own.left_node};
    links &= ~(own.members & above.members);
  }
  const std::uint32_t pixel = is_top ? 1U << lane_index() : 1;
  if ((links & pixel) == 0) return {};
  const auto node_in = [&](const NumberedWord& line) {
    return pixel == 1 && (line.members & 1) == 0 ? line.left_node : line.node_at(pixel);
  };
  return {node_in(own), node_in(above)};
}

/// Replaces both nodes with their parents, and drops the link if the previous lane that has one has
/// the same. That avoids many atomics along a large region's edge. All lanes call this.
SUBTEXEL_DEVICE Link between_parents(const GlobalForest& forest, Link link) {
  const bool exists = link.own != kSeeded;
  if (exists) link = {forest.parent(link.own), forest.parent(link.other)};
  const std::uint32_t earlier = warp_votes(exists) & ((1U << lane_index()) - 1);
  const int lane = kWarpSize - 1 - leading_zeros(earlier);
  const Link before{from_lane(link.own, lane), from_lane(link.other, lane)};
  return earlier != 0 && before.own == link.own && before.other == link.other ? Link{} : link;
}

struct JoinSeams {
  static constexpr int kMaxThreads = kTopThreads + kTileHeight;
  static constexpr int kMinBlocks = 8;
  using Params = SeamParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const GlobalForest& forest = params.join.forest;
    const Link link = between_parents(forest, link_of_thread(params));
    if (link.own != link.other) join(forest, link.own, link.other);
  }
};

}  // namespace

void join_runs(gpu::Queue& queue, const JoinParams& join) {
  join_tiles(queue, join);
  const SeamParams params{join, tiles_of(join.bits)};
  launch<JoinSeams>(queue, {params.tiles.blocks(join.bits.items), JoinSeams::kMaxThreads}, params);
}

}  // namespace subtexel::detail::regions
