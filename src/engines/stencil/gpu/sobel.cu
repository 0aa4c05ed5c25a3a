// Sobel on the GPU. A block loads a tile, and a thread goes down one column of it with RollingSums,
// so that it filters each source row horizontally only once.
#include "engines/stencil/gpu/rolling_sums.hpp"
#include "engines/stencil/gpu/tile.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

struct SobelParams {
  TileLayout tiles;
  Gradient output;
};

template <int Size, Gradient Output>
struct BytesToInt16 {
  static constexpr int kMinBlocks = 8;
  using Element = std::uint8_t;
  using Params = SobelParams;

  static SUBTEXEL_DEVICE void run(const Params& params, int source, int target) {
    RollingSums<Element, Size> sums(params.tiles, source);
    SUBTEXEL_UNROLL
    for (int row = 0; row < kTileRows; ++row, target += params.tiles.target_pitch) {
      sums.advance();
      int result = Output == Gradient::x ? sums.x() : sums.y();
      if constexpr (Output == Gradient::magnitude) {
        const int square = sums.x() * sums.x() + sums.y() * sums.y();
        result = nearest_root(square, rough_root(static_cast<float>(square)));
      }
      store_shared(target, static_cast<std::int16_t>(result));
    }
  }
};

template <class T, int Size>
struct AnySobel {
  static constexpr int kMinBlocks = 6;
  using Element = T;
  using Params = SobelParams;

  static SUBTEXEL_DEVICE void run(const Params& params, int source, int target) {
    RollingSums<T, Size> sums(params.tiles, source);
    SUBTEXEL_NO_UNROLL
    for (int row = 0; row < kTileRows; ++row, target += params.tiles.target_pitch) {
      sums.advance();
      const double result = params.output == Gradient::magnitude
                                ? magnitude_of(sums.x(), sums.y())
                                : (params.output == Gradient::x ? sums.x() : sums.y());
      with_element<TypeSet::filter>(params.tiles.job.target.type, [&](auto element) {
        store_shared(target, from_double<decltype(element)>(result));
      });
    }
  }
};

template <class T, int Size>
void launch_sobel(Queue& queue, const LaunchShape& shape, const SobelParams& params) {
  if constexpr (kHasNarrowGradients<T, Size>) {
    if (params.tiles.job.target.type == Type::int16) {
      using enum Gradient;
      if (params.output == x)
        return launch<ColumnKernel<BytesToInt16<Size, x>>>(queue, shape, params);
      if (params.output == y)
        return launch<ColumnKernel<BytesToInt16<Size, y>>>(queue, shape, params);
      return launch<ColumnKernel<BytesToInt16<Size, magnitude>>>(queue, shape, params);
    }
  }
  launch<ColumnKernel<AnySobel<T, Size>>>(queue, shape, params);
}

}  // namespace
}  // namespace stencil

void sobel_on_gpu(ContextState& state, const StencilJob& job, Gradient output) {
  const stencil::ColumnLaunch tiling = stencil::column_launch_for(state.queue().limits(), job);
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    with_small_side(job.size.width, [&](auto size) {
      stencil::launch_sobel<decltype(element), decltype(size)::value>(state.queue(), tiling.shape,
                                                                      {tiling.tiles, output});
    });
  });
}

}  // namespace subtexel::detail
