// A summed-area table in two launches, with the rows in bands of 8. The first finds each column's
// sum above every band. In the second, a block goes along one band. Its threads add the band's own
// rows to those sums, and then take a prefix sum across. So the table is written once, and never
// read.
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/sums.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

constexpr int kBandRows = 8;

/// A type that is wide enough for the sum of a band's 8 rows over a warp's 32 columns.
template <class T>
using BandSum = std::conditional_t<std::is_integral_v<T>, int, double>;

struct SumParams {
  StencilJob job;
  Batch above;  ///< a row of wide sums for each band
  TileGrid grid;
  Divisor channels;
};

/// The first launch. A block owns 32 columns, and divides the bands among its warps. Each warp
/// writes the sums within its own bands, and later adds the total of the warps above it.
template <class T>
struct SumAboveBands {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kMinBlocks = 1;
  using AwaitsItself = void;
  using Params = SumParams;
  using Sum = WideSum<T>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Batch& source = params.job.source;
    const Batch& above = params.above;
    const Tile tile = params.grid.tile();
    const int element = tile.column * kWarpSize + lane_index();
    const int bands = divide_up(above.height, block_threads() >> 5);
    const int first = warp_index() * bands;
    const int end = element < params.job.row_elements() ? lesser(first + bands, above.height) : 0;
    const std::uint8_t* column = source.origin(tile.item) + element * sizeof(T);
    std::uint8_t* sums = above.origin(tile.item) + element * sizeof(Sum);
    const int last_row = source.height - 1;
    SUBTEXEL_NO_UNROLL
    for (int y = first * kBandRows + lane_index(); y < (first + bands) * kBandRows && y <= last_row;
         y += kWarpSize) {
      prefetch_line(column - lane_index() * int{sizeof(T)} + y * source.row_stride);
    }
    await_earlier_kernels();
    // No band lies below the last, so only whole ones are summed.
    Sum sum = 0;
    const std::uint8_t* from = column + first * kBandRows * source.row_stride;
    SUBTEXEL_NO_UNROLL
    for (int band = first; band < end; ++band) {
      store(sums + band * above.row_stride, sum);
      if (band + 1 == above.height) break;
      BandSum<T> of_band = 0;
      SUBTEXEL_UNROLL
      for (int row = 0; row < kBandRows; ++row, from += source.row_stride)
        of_band += widened<BandSum<T>>(load<T>(from));
      sum += of_band;
    }
    store_shared(thread_index() * int{sizeof(Sum)}, sum);
    sync_block();
    // The first warp takes an exclusive prefix sum of the warps' totals in each column, so that
    // each warp's entry becomes the sum of all rows above its bands.
    sum = 0;
    for (int warp = 0; warp_index() == 0 && warp < block_threads() >> 5; ++warp) {
      const int place = (warp * kWarpSize + lane_index()) * int{sizeof(Sum)};
      const auto own = load_shared<Sum>(place);
      store_shared(place, sum);
      sum += own;
    }
    sync_block();
    sum = load_shared<Sum>(thread_index() * int{sizeof(Sum)});
    constexpr int kInFlight = 8;
    SUBTEXEL_NO_UNROLL
    for (int band = first; band < end; band += kInFlight) {
      Sum within[kInFlight];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i)
        within[i] = load<Sum>(sums + lesser(band + i, end - 1) * above.row_stride);
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (band + i < end) store(sums + (band + i) * above.row_stride, sum + within[i]);
      }
    }
  }
};

/// The second launch. A block walks along one band, with a thread for each column of elements.
/// Prefix sums go by shuffles within a warp, and through shared memory between warps. A warp takes
/// whole pixels, so with three channels two lanes are idle.
template <class T>
struct SumAlongBands {
  static constexpr int kMaxThreads = 512;
  static constexpr int kMinBlocks = 2;
  static constexpr int kLines = kBandRows * 4;  // rows times channels
  /// Each warp's total for each line, which is one channel of one row. They are double-buffered.
  static constexpr int kSharedBytes = 2 * (kMaxThreads / kWarpSize) * kLines * 8;
  using Params = SumParams;
  using Sum = WideSum<T>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const StencilJob& job = params.job;
    const Tile tile = params.grid.tile();
    const int channels = job.source.channels;
    const int warps = block_threads() >> 5;
    const int lanes = params.channels.divide(kWarpSize).quotient * channels;
    const int c = params.channels.divide(lane_index()).remainder;
    const int elements = job.row_elements() + channels;
    Sum carried = 0;  // in thread n, the total of line n over the columns so far
    SUBTEXEL_NO_UNROLL
    for (int first = 0, buffer = 0; first < elements; first += warps * lanes) {
      const int element =
          lane_index() < lanes ? first + warp_index() * lanes + lane_index() : elements;
      Sum sums[kBandRows];
      sum_within_warp(params, tile, element - channels, sums);
      const auto place = [&](int warp, int line) { return buffer + (warp * kLines + line) * 8; };
      if (lane_index() >= lanes - channels && lane_index() < lanes) {
        SUBTEXEL_UNROLL
        for (int row = 0; row < kBandRows; ++row)
          store_shared(place(warp_index(), c * kBandRows + row), sums[row]);
      }
      sync_block();
      for (int warp = 0; thread_index() < channels * kBandRows && warp < warps; ++warp) {
        const auto of_warp = load_shared<Sum>(place(warp, thread_index()));
        store_shared(place(warp, thread_index()), carried);
        carried += of_warp;
      }
      sync_block();
      SUBTEXEL_UNROLL
      for (int row = 0; row < kBandRows; ++row)
        sums[row] += load_shared<Sum>(place(warp_index(), c * kBandRows + row));
      if (element < elements) store_column(job.target, tile, element, sums);
      buffer ^= kSharedBytes / 2;
    }
  }

  // sums[r] becomes the sum of the source from its top down to row r of the band, over this lane's
  // column and the warp's earlier columns of the same channel. Columns outside the source add 0.
  static SUBTEXEL_DEVICE void sum_within_warp(const Params& params, const Tile& tile, int element,
                                              Sum (&sums)[kBandRows]) {
    const Batch& source = params.job.source;
    const bool exists = element >= 0 && element < params.job.row_elements();
    const int top = tile.row * kBandRows;
    const int rows = exists ? source.height - top : 0;
    const std::uint8_t* from =
        source.origin(tile.item) + top * source.row_stride + element * int{sizeof(T)};
    Sum above =
        exists
            ? load<Sum>(address_of(params.above, {0, tile.row, tile.item}) + element * sizeof(Sum))
            : 0;
    BandSum<T> own[kBandRows];
    SUBTEXEL_UNROLL
    for (int row = 0; row < kBandRows; ++row, from += source.row_stride)
      own[row] =
          widened<BandSum<T>>(row < rows ? load<T>(from) : T{}) + (row > 0 ? own[row - 1] : 0);
    SUBTEXEL_NO_UNROLL
    for (int distance = source.channels; distance < kWarpSize; distance *= 2) {
      add_from_lane(above, distance);
      SUBTEXEL_UNROLL
      for (BandSum<T>& sum : own) add_from_lane(sum, distance);
    }
    SUBTEXEL_UNROLL
    for (int row = 0; row < kBandRows; ++row) sums[row] = above + own[row];
  }

  static SUBTEXEL_DEVICE void store_column(const Batch& target, const Tile& tile, int element,
                                           const Sum (&sums)[kBandRows]) {
    const int top = tile.row * kBandRows;
    with_element<TypeSet::sum>(target.type, [&](auto zero) {
      std::uint8_t* to = address_of(target, {0, top, tile.item}) + element * sizeof zero;
      if (top == 0) store(to, zero);
      SUBTEXEL_UNROLL
      for (int row = 0; row < kBandRows; ++row) {
        to += target.row_stride;
        if (top + row + 1 < target.height) store(to, from_sum<decltype(zero)>(sums[row]));
      }
    });
  }

  template <class Value>
  static SUBTEXEL_DEVICE void add_from_lane(Value& sum, int distance) {
    auto words = reinterpret<Vector<std::uint32_t, sizeof(Value) / 4>>(sum);
    SUBTEXEL_UNROLL
    for (std::uint32_t& word : words.at) word = from_lane(word, lane_index() - distance);
    if (lane_index() >= distance) sum += reinterpret<Value>(words);
  }
};

template <class T>
void sum_areas(Queue& queue, const StencilJob& job, const Batch& above) {
  const Divisor channels(job.source.channels);
  const TileGrid columns{Divisor(divide_up(job.row_elements(), kWarpSize)), Divisor(1)};
  const int threads =
      std::min(divide_up(above.height, 4) * kWarpSize, SumAboveBands<T>::kMaxThreads);
  launch<SumAboveBands<T>>(queue, {columns.blocks(above.count()), threads, threads * 8},
                           {job, above, columns, channels});

  using Along = SumAlongBands<T>;
  const int warps = divide_up(job.target.width, kWarpSize / job.source.channels);
  const int turns = divide_up(warps * kWarpSize, Along::kMaxThreads);
  const TileGrid bands{Divisor(1), Divisor(above.height)};
  launch<Along>(
      queue,
      {bands.blocks(above.count()), divide_up(warps, turns) * kWarpSize, Along::kSharedBytes},
      {job, above, bands, channels});
}

}  // namespace
}  // namespace stencil

void integral_on_gpu(ContextState& state, const StencilJob& job) {
  Batch shape = job.source;
  shape.element_size = sizeof(double);
  shape.height = divide_up(shape.height, stencil::kBandRows);
  const Temporary above(state, shape);
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    stencil::sum_areas<decltype(element)>(state.queue(), job, above.batch());
  });
}

}  // namespace subtexel::detail
