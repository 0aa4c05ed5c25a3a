// Canny's non-maximum suppression on the GPU. Each thread goes down one column of a tile and its
// halo of one pixel, and leaves the slopes in shared memory. Each warp then tests 32 pixels of a
// row at a time, and its ballots give that row's words of weak and strong edges.
#include "engines/stencil/edges.hpp"
#include "engines/stencil/gpu/rolling_sums.hpp"
#include "engines/stencil/gpu/tile.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

constexpr int kMostEdgeColumns = 128;
constexpr int kSlopePitch = (kMostEdgeColumns + 2) * sizeof(Slope);
constexpr int kSlopeRows = kTileRows + 2;

struct EdgeParams {
  TileLayout tiles;  ///< its target_offset is where the slopes lie
  int columns;       ///< of pixels in a tile; a multiple of 32
  bool l2;
  EdgeLimits limits;
  PixelBits bits;
};

template <class T, int Size>
struct FindPeaks {
  static constexpr int kMaxThreads = kMostEdgeColumns + kWarpSize;
  static constexpr int kMinBlocks = sizeof(T) == 1 ? 8 : 4;
  using Params = EdgeParams;
  using AwaitsItself = void;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    SharedTile<T>(params.tiles).load();
    const Tile tile = params.tiles.grid.tile();
    const Tile first{tile.column * params.columns + thread_index(), tile.row * kTileRows,
                     tile.item};
    if (thread_index() < params.columns + 2) find_slopes(params, first.column - 1, first.row - 1);
    sync_block();
    if (thread_index() < params.columns) vote(params, first);
  }

  static SUBTEXEL_DEVICE void find_slopes(const Params& params, int x, int top) {
    const TileLayout& tiling = params.tiles;
    const Batch& source = tiling.job.source;
    const int height = unsigned(x) < unsigned(source.width) ? source.height : 0;
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < source.channels; ++c) {
      RollingSums<T, Size> sums(
          tiling, tiling.first_tap + thread_index() * source.pixel_size() + c * int{sizeof(T)});
      int place = tiling.target_offset + thread_index() * int{sizeof(Slope)};
      // Bytes unroll 17 rows, so that the rolling sums seldom move between registers. Other types
      // unroll 2.
      constexpr int kUnrolled = sizeof(T) == 1 ? kSlopeRows / 2 : 2;
      SUBTEXEL_NO_UNROLL
      for (int y = top; y < top + kSlopeRows; y += kUnrolled) {
        SUBTEXEL_UNROLL
        for (int row = 0; row < kUnrolled; ++row, place += kSlopePitch) {
          sums.advance();
          Slope slope = slope_of<T, Size>(sums.x(), sums.y(), params.l2);
          if (c > 0) slope = stronger(load_shared<Slope>(place), slope);
          store_shared(place, unsigned(y + row) < unsigned(height) ? slope : 0);
        }
      }
    }
  }

  // Tests a warp's 32 columns in each row of the tile. Lane r keeps the ballots of row r, and
  // stores them at the end.
  static SUBTEXEL_DEVICE void vote(const Params& params, const Tile& first) {
    int place =
        params.tiles.target_offset + kSlopePitch + (thread_index() + 1) * int{sizeof(Slope)};
    PixelWord word{0};
    SUBTEXEL_UNROLL
    for (int row = 0; row < kTileRows; ++row, place += kSlopePitch) {
      // Byte d of kSteps is the distance, in slopes, to the following neighbour along direction d.
      constexpr std::uint32_t kRow = kSlopePitch / sizeof(Slope);
      constexpr std::uint32_t kSteps = 1 | kRow << 8 | (kRow + 1) << 16 | (kRow - 1) << 24;
      const auto own = load_shared<Slope>(place);
      const int step = byte_of(kSteps, static_cast<int>(own & 3)) * int{sizeof(Slope)};
      const int flags = params.limits.flags_of(own, load_shared<Slope>(place - step),
                                               load_shared<Slope>(place + step));
      const PixelWord votes{warp_votes((flags & 1) != 0), warp_votes((flags & 2) != 0)};
      if (lane_index() == row) word = votes;
    }
    const PixelBits& bits = params.bits;
    const int y = first.row + lane_index();
    if (y < bits.height && first.column >> 5 < bits.row_words())
      store(bits.words + bits.index_of(first.item, y, first.column >> 5), word);
  }
};

}  // namespace
}  // namespace stencil

void find_edges_on_gpu(ContextState& state, const StencilJob& job, const Edges& edges) {
  using namespace stencil;
  // Wide pixels get narrow tiles, which fit the least shared memory of any GPU.
  const int columns = std::min(job.source.pixel_size() > 4 ? kWarpSize : kMostEdgeColumns,
                               round_up(job.source.width, kWarpSize));
  TileLayout tiles = lay_out_tiles(state.queue().limits(), job, columns * job.source.channels, 0);
  tiles.target_offset = static_cast<int>(tiles.source_bytes());
  const LaunchShape shape{tiles.blocks(), columns + kWarpSize,
                          tiles.target_offset + kSlopeRows * kSlopePitch};
  const EdgeParams params{tiles, columns, edges.l2, EdgeLimits(job, edges), edges.bits};
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    with_small_side(Edges::size(job), [&](auto size) {
      launch<FindPeaks<decltype(element), decltype(size)::value>>(state.queue(), shape, params);
    });
  });
}

}  // namespace subtexel::detail
