// The kernels of separable filters, which go down the columns and then along the rows. A `Filter`
// supplies:
//   - Element and Value, which are the source's type and the type between the passes;
//   - lift(element), which converts an Element to a Value;
//   - pass(direction, read, taps, results), which filters one stretch, as in stretches.hpp;
//   - finish(type, results, write), which calls write(output, element) for each result.
// A filter that differs between images has of_item(item) instead of pass(), and the object that it
// returns has the pass().
#pragma once

#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/gpu/tile.hpp"
#include "gpu/launch.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail::stencil {

enum class Direction { down, across };

template <class Filter>
SUBTEXEL_DEVICE decltype(auto) passes_for(const Filter& filter, int item) {
  if constexpr (requires { filter.of_item(item); }) {
    return filter.of_item(item);
  } else {
    return filter;
  }
}

/// Both passes in one tile. In the vertical pass, a thread goes down one column, `RunDown` outputs
/// at a time, and writes a transposed second tile. In the horizontal pass, each lane of a warp
/// takes one of the 32 rows, and computes kStretch outputs of one channel.
template <class Filter, int RunDown>
class TwoPassKernel {
 public:
  static constexpr int kMaxThreads = kMostTwoPassThreads;
  static constexpr int kMinBlocks = 3;
  using AwaitsItself = void;
  struct Params {
    TwoPassTiles layout;
    Filter filter;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using namespace gpu;
    const StencilJob& job = params.layout.tiles.job;
    const SharedTile<T> tile(params.layout.tiles);
    tile.load();
    const int channels = job.source.channels;
    SUBTEXEL_NO_UNROLL
    for (int column = thread_index(); column < tile.elements() + (job.size.width - 1) * channels;
         column += block_threads()) {
      go_down(params, column);
    }
    sync_block();
    SUBTEXEL_NO_UNROLL
    for (int run = warp_index();; run += block_threads() >> 5) {
      const auto [segment, channel] = params.layout.channels.divide(run);
      if (segment * kStretch * channels >= tile.elements()) break;
      go_across(params, segment * kStretch, channel);
    }
    tile.store();
  }

 private:
  using T = typename Filter::Element;
  using Value = typename Filter::Value;
  static constexpr int kValueSize = sizeof(Value);
  static constexpr int kColumnPitch = column_pitch(kValueSize);

  static SUBTEXEL_DEVICE int middle_column(const TwoPassTiles& layout, int x, int channel) {
    return layout.middle_offset + (channel * layout.columns_per_channel + x) * kColumnPitch;
  }

  static SUBTEXEL_DEVICE void go_down(const Params& params, int column) {
    using namespace gpu;
    const TileLayout& tiling = params.layout.tiles;
    const auto [x, channel] = params.layout.channels.divide(column);
    SUBTEXEL_NO_UNROLL
    for (int top = 0; top < kTileRows; top += RunDown) {
      const int first =
          tiling.first_tap + column * static_cast<int>(sizeof(T)) + top * tiling.source_pitch;
      const auto read = [&](int i) {
        return params.filter.lift(load_shared<T>(first + i * tiling.source_pitch));
      };
      Value results[RunDown];
      passes_for(params.filter, tiling.grid.tile().item)
          .pass(Direction::down, read, tiling.job.size.height, results);
      constexpr int kInChunk = kChunkBytes / kValueSize;
      SUBTEXEL_UNROLL
      for (int row = 0; row < RunDown; row += kInChunk) {
        Vector<Value, kInChunk> chunk;
        SUBTEXEL_UNROLL
        for (int i = 0; i < kInChunk; ++i) chunk.at[i] = results[row + i];
        store_shared(middle_column(params.layout, x, channel) + (top + row) * kValueSize, chunk);
      }
    }
  }

  static SUBTEXEL_DEVICE void go_across(const Params& params, int x, int channel) {
    using namespace gpu;
    const TileLayout& tiling = params.layout.tiles;
    const Batch& target = tiling.job.target;
    const int first = middle_column(params.layout, x, channel) + lane_index() * kValueSize;
    const auto read = [&](int i) { return load_shared<Value>(first + i * kColumnPitch); };
    Value results[kStretch];
    passes_for(params.filter, tiling.grid.tile().item)
        .pass(Direction::across, read, tiling.job.size.width, results);
    const int step = target.pixel_size();
    const int result =
        lane_index() * tiling.target_pitch + x * step + channel * target.element_size;
    params.filter.finish(target.type, results,
                         [&](int i, auto element) { store_shared(result + i * step, element); });
  }
};

/// One pass as a launch of its own, for windows too long for a tile. A thread computes one stretch.
/// The image between the passes is transposed in global memory, and has one more column of pixels
/// that holds the filtered fill of the constant border.
template <class Filter, Direction Along>
class LinePassKernel {
 public:
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 4;
  struct Params {
    StencilJob job;
    Filter filter;
    Batch middle;
    gpu::TileGrid grid;
  };

  static void launch(gpu::Queue& queue, const StencilJob& job, const Filter& filter,
                     const Batch& middle) {
    const bool down = Along == Direction::down;
    const gpu::TileGrid grid{
        gpu::Divisor(divide_up(down ? middle.height : middle.width, kMaxThreads)),
        gpu::Divisor(down ? divide_up(job.source.height, kStretch)
                          : divide_up(job.source.width, kStretch) * job.source.channels)};
    gpu::launch<LinePassKernel>(queue, {grid.blocks(middle.count()), kMaxThreads},
                                {job, filter, middle, grid});
  }

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const gpu::Tile tile = params.grid.tile();
    const int line = tile.column * kMaxThreads + gpu::thread_index();
    if constexpr (Along == Direction::down) {
      if (line < params.middle.height) go_down(params, tile.item, line, tile.row * kStretch);
    } else if (line < params.middle.width) {
      const int channels = params.job.source.channels;
      go_across(params, tile.item, line, tile.row / channels * kStretch, tile.row % channels);
    }
  }

 private:
  using T = typename Filter::Element;
  using Value = typename Filter::Value;

  static SUBTEXEL_DEVICE void go_down(const Params& params, int item, int column, int top) {
    const StencilJob& job = params.job;
    const std::uint8_t* first = job.source.origin(item) + column * static_cast<int>(sizeof(T));
    const T fill = job.fill_of<T>(column % job.source.channels);
    const auto read = [&](int i) {
      const int y = column < job.row_elements() ? row_at(job, top, i) : -1;
      return params.filter.lift(y < 0 ? fill : gpu::load<T>(first + y * job.source.row_stride));
    };
    Value results[kStretch];
    passes_for(params.filter, item).pass(Direction::down, read, job.size.height, results);
    std::uint8_t* middle = gpu::address_of(params.middle, {top, column, item});
    SUBTEXEL_UNROLL
    for (int i = 0; i < kStretch; ++i) {
      if (top + i < job.source.height) gpu::store(middle + i * sizeof(Value), results[i]);
    }
  }

  static SUBTEXEL_DEVICE void go_across(const Params& params, int item, int y, int left,
                                        int channel) {
    const StencilJob& job = params.job;
    const std::uint8_t* first = gpu::address_of(params.middle, {y, channel, item});
    const std::int64_t step = params.middle.row_stride * job.source.channels;
    const auto read = [&](int i) {
      const int x = column_at(job, left, i);
      return gpu::load<Value>(first + (x < 0 ? job.source.width : x) * step);
    };
    Value results[kStretch];
    passes_for(params.filter, item).pass(Direction::across, read, job.size.width, results);
    std::uint8_t* target =
        gpu::address_of(job.target, {left, y, item}) + channel * job.target.element_size;
    params.filter.finish(job.target.type, results, [&](int i, auto element) {
      if (left + i < job.target.width) gpu::store(target + i * job.target.pixel_size(), element);
    });
  }
};

template <class Filter>
void run_line_passes(ContextState& state, const StencilJob& job, const Filter& filter) {
  Batch shape = job.source;
  shape.element_size = sizeof(typename Filter::Value);
  shape.width = job.source.height;
  shape.height = job.row_elements() + job.source.channels;
  shape.channels = 1;
  const Temporary middle(state, shape);
  LinePassKernel<Filter, Direction::down>::launch(state.queue(), job, filter, middle.batch());
  LinePassKernel<Filter, Direction::across>::launch(state.queue(), job, filter, middle.batch());
}

}  // namespace subtexel::detail::stencil
