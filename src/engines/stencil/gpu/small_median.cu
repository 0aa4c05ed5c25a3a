// Small medians on the GPU. A block loads a tile, and a thread runs the network of
// median_network.hpp down one column of it. Keys of up to 16 bits go two to a register, one from
// the upper half of the column and one from the lower, so that each comparison serves two medians.
#include "engines/stencil/gpu/tile.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/median_network.hpp"
#include "engines/stencil/order.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

struct SmallMedianParams {
  TileLayout tiles;
};

template <class T, int Size>
struct SmallMedian {
  static constexpr int kMinBlocks = Size == 3 ? 8 : (Size == 5 ? 6 : (Size == 7 ? 3 : 2));
  static constexpr bool kPaired = sizeof(T) <= 2;
  static constexpr int kRows = kPaired ? kTileRows / 2 : kTileRows;
  using Element = T;
  using Params = SmallMedianParams;
  using Value = std::uint32_t;

  static SUBTEXEL_DEVICE void run(const Params& params, int source, int target) {
    const TileLayout& tiling = params.tiles;
    const SmallMedian column{source, tiling.source_pitch, tiling.job.source.pixel_size(), target,
                             tiling.target_pitch};
    MedianColumn<SmallMedian, Size>::run(column, kRows);
  }

  static SUBTEXEL_DEVICE void sort(Value& low, Value& high) {
    const Value least = kPaired ? min_halves(low, high) : lesser(low, high);
    high = kPaired ? max_halves(low, high) : greater(low, high);
    low = least;
  }

  SUBTEXEL_DEVICE void read(int row, int tap, Value& keys) const {
    const int offset = source + tap * step + row * source_pitch;
    keys = key_of(load_shared<T>(offset));
    if constexpr (kPaired) {
      const Value lower = key_of(load_shared<T>(offset + kRows * source_pitch));
      keys += lower << 16;
    }
  }

  SUBTEXEL_DEVICE void write(int row, Value keys) const {
    const int offset = target + row * target_pitch;
    store_shared(offset, value_of<T>(static_cast<Key<T>>(keys)));
    if constexpr (kPaired)
      store_shared(offset + kRows * target_pitch, value_of<T>(static_cast<Key<T>>(keys >> 16)));
  }

  int source;
  int source_pitch;
  int step;
  int target;
  int target_pitch;
};

}  // namespace
}  // namespace stencil

void small_median_on_gpu(ContextState& state, const StencilJob& job) {
  using namespace stencil;
  const ColumnLaunch tiling = column_launch_for(state.queue().limits(), job);
  if (job.size.width == 9)
    return launch<ColumnKernel<SmallMedian<std::uint8_t, 9>>>(state.queue(), tiling.shape,
                                                              {tiling.tiles});
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    with_small_side(job.size.width, [&](auto size) {
      using Column = SmallMedian<decltype(element), decltype(size)::value>;
      gpu::launch<ColumnKernel<Column>>(state.queue(), tiling.shape, {tiling.tiles});
    });
  });
}

}  // namespace subtexel::detail
