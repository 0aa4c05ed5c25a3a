// Two-dimensional weights on the GPU. A block loads a tile, and a thread keeps the sums of one
// column of it in registers. For each column of the window, the thread goes down the source once.
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/gpu/stretches.hpp"
#include "engines/stencil/gpu/tile.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/launch.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

SUBTEXEL_DEVICE float as_it_is(int /*output*/, float value) { return value; }

struct TileWeights {
  static constexpr int kMostTaps = 31 * 27;  // a launch's parameters must fit in 4 KiB

  TileLayout tiles;
  float columns[kMostTaps];
};

template <class T>
struct CorrelateColumn {
  static constexpr int kMinBlocks = 6;
  using Element = T;
  using Params = TileWeights;

  static SUBTEXEL_DEVICE void run(const Params& params, int source, int target) {
    const TileLayout& tiling = params.tiles;
    const Window size = tiling.job.size;
    float sums[kTileRows] = {};
    SUBTEXEL_NO_UNROLL
    for (int x = 0; x < size.width; ++x, source += tiling.job.source.pixel_size()) {
      add_weighted<ManyBlocks>(
          [&](int i) { return to_float(gpu::load_shared<T>(source + i * tiling.source_pitch)); },
          size.height, [&](int tap) { return params.columns[x * size.height + tap]; }, as_it_is,
          sums);
    }
    write_sums(tiling.job.target.type, sums, [&](int row, auto element) {
      gpu::store_shared(target + row * tiling.target_pitch, element);
    });
  }
};

/// For windows too large for a tile.
template <class T>
struct CorrelateUntiled {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 4;
  struct Params {
    StencilJob job;
    const float* weights;
    gpu::TileGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const StencilJob& job = params.job;
    const gpu::Tile tile = params.grid.tile();
    const int element = tile.column * kMaxThreads + gpu::thread_index();
    if (element >= job.row_elements()) return;
    const int channels = job.source.channels;
    const int top = tile.row * kStretch;
    const T fill = job.fill_of<T>(element % channels);
    float sums[kStretch] = {};
    SUBTEXEL_NO_UNROLL
    for (int tap_x = 0; tap_x < job.size.width; ++tap_x) {
      const int x = column_at(job, element / channels, tap_x);
      const std::uint8_t* column =
          gpu::address_of(job.source, {x, 0, tile.item}) + element % channels * sizeof(T);
      const auto read = [&](int i) {
        const int y = row_at(job, top, i);
        return to_float((x | y) < 0 ? fill : gpu::load<T>(column + y * job.source.row_stride));
      };
      const auto weight = [&](int tap) {
        return gpu::load_at(params.weights, std::int64_t{tap} * job.size.width + tap_x);
      };
      add_weighted<TapBlocks<8, 1>>(read, job.size.height, weight, as_it_is, sums);
    }
    std::uint8_t* target =
        gpu::address_of(job.target, {0, top, tile.item}) + element * job.target.element_size;
    write_sums(job.target.type, sums, [&](int row, auto result) {
      if (top + row < job.target.height) gpu::store(target + row * job.target.row_stride, result);
    });
  }
};

template <class T>
void run_tiles(ContextState& state, const ColumnLaunch& tiling, std::span<const float> weights) {
  const Window size = tiling.tiles.job.size;
  TileWeights params{tiling.tiles, {}};
  for (int x = 0; x < size.width; ++x) {
    for (int y = 0; y < size.height; ++y)
      params.columns[x * size.height + y] = weights[static_cast<std::size_t>(y * size.width + x)];
  }
  gpu::launch<ColumnKernel<CorrelateColumn<T>>>(state.queue(), tiling.shape, params);
}

template <class T>
void run_untiled(ContextState& state, const StencilJob& job, std::span<const float> weights) {
  using Kernel = CorrelateUntiled<T>;
  ParameterBuffer buffer(state);
  const Slot<float> slot = buffer.add(weights);
  buffer.upload();
  const gpu::TileGrid grid{gpu::Divisor(divide_up(job.row_elements(), Kernel::kMaxThreads)),
                           gpu::Divisor(divide_up(job.target.height, kStretch))};
  gpu::launch<Kernel>(state.queue(), {grid.blocks(job.target.count()), Kernel::kMaxThreads},
                      {job, buffer[slot], grid});
}

}  // namespace
}  // namespace stencil

void correlate_on_gpu(ContextState& state, const StencilJob& job, std::span<const float> weights) {
  using namespace stencil;
  const ColumnLaunch tiling = column_launch_for(state.queue().limits(), job);
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    if (tiling.fits && job.area() <= TileWeights::kMostTaps)
      return run_tiles<T>(state, tiling, weights);
    run_untiled<T>(state, job, weights);
  });
}

}  // namespace subtexel::detail
