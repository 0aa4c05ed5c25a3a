// Erode and dilate under any footprint on the GPU; see footprint.hpp. Bars run down the columns. A
// block keeps one level of its tile's sparse table in shared memory at a time, and each thread
// keeps the extremes of one output column in registers. A key of up to 16 bits shares a word with
// the key 16 rows below it. One instruction then compares both, and a bar may start at any row
// without a misaligned read.
#include "engines/stencil/footprint.hpp"
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/gpu/tile.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/pixel_stages.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

struct FootprintParams {
  static constexpr int kMostBars = 512;  // a launch's parameters must fit in 4 KiB

  TileLayout tiles;
  int table_offset;
  int table_pitch;  ///< between columns: an odd number of words, which spreads them over the banks
  int bar_count;
  bool is_least;
  Bar bars[kMostBars];
};

template <class T>
struct FootprintTiles {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 4;
  static constexpr bool kIsPaired = sizeof(T) <= 2;
  static constexpr int kWords = kIsPaired ? kTileRows / 2 : kTileRows;
  using Params = FootprintParams;
  using AwaitsItself = void;

  static SUBTEXEL_DEVICE std::uint32_t greatest(std::uint32_t a, std::uint32_t b) {
    return kIsPaired ? max_halves(a, b) : greater(a, b);
  }

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const TileLayout& tiling = params.tiles;
    const SharedTile<T> tile(tiling);
    tile.load();
    const Key<T> flip = params.is_least ? kLastKey<T> : 0;
    const int channels = tiling.job.source.channels;
    const int columns = tile.elements() + (tiling.job.size.width - 1) * channels;
    const bool has_results = thread_index() < tile.elements();
    std::uint32_t extremes[kWords] = {};
    for (int level = 0, next = 0; next < params.bar_count; ++level) {
      for (int column = thread_index(); column < columns; column += block_threads())
        level == 0 ? load_keys(params, column, flip) : double_bars(params, column, level);
      sync_block();
      SUBTEXEL_NO_UNROLL
      for (; next < params.bar_count && params.bars[next].level == level; ++next) {
        if (!has_results) continue;
        const Bar& bar = params.bars[next];
        const int first = params.table_offset +
                          (thread_index() + bar.x * channels) * params.table_pitch + 4 * bar.y;
        SUBTEXEL_UNROLL
        for (int row = 0; row < kWords; ++row)
          extremes[row] = greatest(extremes[row], load_shared<std::uint32_t>(first + 4 * row));
      }
      sync_block();
    }
    SUBTEXEL_UNROLL
    for (int row = 0; row < kTileRows && has_results; ++row) {
      const auto key = static_cast<Key<T>>(extremes[row % kWords] >> row / kWords * 16);
      store_shared(
          tiling.target_offset + row * tiling.target_pitch + thread_index() * int{sizeof(T)},
          value_of<T>(key, flip));
    }
    tile.store();
  }

  static SUBTEXEL_DEVICE void load_keys(const Params& params, int column, Key<T> flip) {
    const TileLayout& tiling = params.tiles;
    const auto key_at = [&](int row) -> std::uint32_t {
      return key_of(
          load_shared<T>(tiling.first_tap + column * int{sizeof(T)} + row * tiling.source_pitch),
          flip);
    };
    for (int row = 0; row < kWords + tiling.job.size.height - 1; ++row) {
      store_shared(params.table_offset + column * params.table_pitch + 4 * row,
                   kIsPaired ? key_at(row) | key_at(row + kWords) << 16 : key_at(row));
    }
  }

  // Turns one column of the table into the next level, whose bars are twice as long. It works in
  // place from the top down, so that each word is read before it is replaced.
  static SUBTEXEL_DEVICE void double_bars(const Params& params, int column, int level) {
    const int first = params.table_offset + column * params.table_pitch;
    const int end = first + 4 * (kWords + params.tiles.job.size.height - (1 << level));
    for (int place = first; place < end; place += 4) {
      store_shared(place, greatest(load_shared<std::uint32_t>(place),
                                   load_shared<std::uint32_t>(place + (2 << level))));
    }
  }
};

/// For footprints too large for a tile. It reads every pixel of every bar.
template <class T>
struct UntiledFootprint {
  SUBTEXEL_DEVICE void operator()(PixelIndex at) const {
    const Key<T> flip = is_least ? kLastKey<T> : 0;
    for (int c = 0; c < job.source.channels; ++c) {
      Key<T> extreme = 0;
      for (int index = 0; index < bar_count; ++index) {
        const Bar bar = load_at(bars, index);
        const int x = column_at(job, at.x, bar.x);
        for (int tap = bar.y; tap < bar.y + (1 << bar.level); ++tap) {
          const int y = row_at(job, at.y, tap);
          const T value =
              (x | y) < 0 ? job.fill_of<T>(c) : element_at<T>(job.source, {x, y, at.item}, c);
          extreme = greater(extreme, key_of(value, flip));
        }
      }
      element_at<T>(job.target, at, c) = value_of<T>(extreme, flip);
    }
  }

  StencilJob job;
  const Bar* bars;
  int bar_count;
  bool is_least;
};

template <class T>
bool try_footprint_tiles(Queue& queue, const StencilJob& job, std::span<const Bar> bars,
                         bool is_least) {
  using Kernel = FootprintTiles<T>;
  if (bars.size() > FootprintParams::kMostBars) return false;
  const int halo = (job.size.width - 1) * job.source.channels;
  const int pitch = 4 * ((Kernel::kWords + job.size.height - 1) | 1);
  const int widest = std::min(round_down(std::max(Kernel::kMaxThreads - halo, 128), kChunkBytes),
                              round_up(job.row_elements(), kChunkBytes));
  for (const int elements : {widest, std::min(widest, 64)}) {
    const TileLayout tiles = lay_out_tiles(queue.limits(), job, elements, 0);
    // The results replace the source, which is not needed once its keys are in the table.
    const std::int64_t bytes = tiles.source_bytes() + std::int64_t{elements + halo} * pitch;
    if (!fits_in_shared(queue.limits(), bytes)) continue;
    FootprintParams params{tiles,    static_cast<int>(tiles.source_bytes()),
                           pitch,    static_cast<int>(bars.size()),
                           is_least, {}};
    std::ranges::copy(bars, params.bars);
    const int threads = std::min(round_up(elements + halo, kWarpSize), Kernel::kMaxThreads);
    launch<Kernel>(queue, {tiles.blocks(), threads, static_cast<int>(bytes)}, params);
    return true;
  }
  return false;
}

}  // namespace
}  // namespace stencil

void footprint_on_gpu(ContextState& state, const StencilJob& job, const FootprintExtreme& filter) {
  using namespace stencil;
  const std::vector<Bar> bars = bars_of(filter.cells, job.size, BarDirection::down);
  const bool is_least = filter.reduction == Reduction::least;
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (try_footprint_tiles<T>(state.queue(), job, bars, is_least)) return;
    ParameterBuffer buffer(state);
    const Slot<Bar> slot = buffer.add(bars);
    buffer.upload();
    launch_for_each_pixel(
        state.queue(), job.target,
        UntiledFootprint<T>{job, buffer[slot], static_cast<int>(bars.size()), is_least});
  });
}

}  // namespace subtexel::detail
