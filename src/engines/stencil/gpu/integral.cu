// Sums down the columns, a thread for each, and then along the rows, a warp for each.
#include <optional>

#include "engines/stencil/kernels.hpp"
#include "engines/stencil/sums.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

struct SumParams {
  StencilJob job;
  Batch columns;  ///< wide sums in the target's shape; the target itself, if that is wide
  TileGrid grid;
};

template <class T>
struct SumColumns {
  static constexpr int kMaxThreads = 64;
  static constexpr int kMinBlocks = 8;
  using Params = SumParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using Sum = WideSum<T>;
    constexpr int kInFlight = 32;
    const Batch& source = params.job.source;
    const Tile tile = params.grid.tile();
    const int element = tile.column * kMaxThreads + thread_index();
    if (element >= params.job.row_elements()) return;
    const std::uint8_t* from = source.origin(tile.item) + element * sizeof(T);
    std::uint8_t* to = address_of(params.columns, {1, 1, tile.item}) + element * sizeof(Sum);
    Sum sum = 0;
    for (int left = source.height; left > 0; left -= kInFlight) {
      T values[kInFlight] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, from += source.row_stride) {
        if (i < left) values[i] = load<T>(from);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i, to += params.columns.row_stride) {
        sum += widened<Sum>(values[i]);
        if (i < left) store(to, sum);
      }
    }
  }
};

template <class Sum, class Target>
struct SumRows {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 8;
  static constexpr int kWarps = kMaxThreads / kWarpSize;
  using Params = SumParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Batch& target = params.job.target;
    const Tile tile = params.grid.tile();
    const int y = tile.row * kWarps + warp_index();
    if (y >= target.height) return;
    const auto at = [&](const Batch& batch, int x) {
      return address_of(batch, {x, y, tile.item}) + tile.column * batch.element_size;
    };
    const auto column = [&](int x) {
      return x > 0 && x < target.width && y > 0 ? load<Sum>(at(params.columns, x)) : 0;
    };
    Sum carried = 0;
    Sum next = column(lane_index());
    for (int x = lane_index(); x - lane_index() < target.width; x += kWarpSize) {
      Sum sum = next;
      next = column(x + kWarpSize);
      SUBTEXEL_UNROLL
      for (int distance = 1; distance < kWarpSize; distance *= 2) {
        const Sum before = of_lane(sum, greater(lane_index() - distance, 0));
        if (lane_index() >= distance) sum += before;
      }
      sum += carried;
      carried = of_lane(sum, kWarpSize - 1);
      if (x < target.width) store(at(target, x), from_sum<Target>(sum));
    }
  }

  static SUBTEXEL_DEVICE Sum of_lane(Sum sum, int lane) {
    auto words = reinterpret<Vector<std::uint32_t, 2>>(sum);
    SUBTEXEL_UNROLL
    for (std::uint32_t& word : words.at) word = from_lane(word, lane);
    return reinterpret<Sum>(words);
  }
};

template <class T>
void sum_columns(Queue& queue, const StencilJob& job, const Batch& columns) {
  using Kernel = SumColumns<T>;
  const TileGrid grid{Divisor(divide_up(job.row_elements(), Kernel::kMaxThreads)), Divisor(1)};
  launch<Kernel>(queue, {grid.blocks(columns.count()), Kernel::kMaxThreads}, {job, columns, grid});
}

template <class Sum, class Target>
void sum_rows(Queue& queue, const StencilJob& job, const Batch& columns) {
  using Kernel = SumRows<Sum, Target>;
  const TileGrid grid{Divisor(columns.channels),
                      Divisor(divide_up(columns.height, Kernel::kWarps))};
  launch<Kernel>(queue, {grid.blocks(columns.count()), Kernel::kMaxThreads}, {job, columns, grid});
}

}  // namespace
}  // namespace stencil

void integral_on_gpu(ContextState& state, const StencilJob& job) {
  Batch columns = job.target;
  columns.element_size = sizeof(double);
  std::optional<Temporary> wide;
  if (job.target.element_size != columns.element_size)
    columns = wide.emplace(state, columns).batch();
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    stencil::sum_columns<T>(state.queue(), job, columns);
    with_element<TypeSet::sum>(job.target.type, [&](auto sum) {
      stencil::sum_rows<WideSum<T>, decltype(sum)>(state.queue(), job, columns);
    });
  });
}

}  // namespace subtexel::detail
