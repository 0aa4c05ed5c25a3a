// Medians of any size on the GPU, by Huang's method. A block is one warp, and each thread goes down
// one column of elements. It keeps a sliding histogram of the top bytes of its window's keys in
// shared memory, which gives the median of an 8-bit image directly. Deeper types find the remaining
// bits by radix selection, with one more pass over the window for every 4 bits.
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/order.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

struct MedianParams {
  StencilJob job;
  TileGrid grid;
  int rows;  ///< for each thread
};

constexpr int kTopBins = 256;
constexpr int kDigitBits = 4;
constexpr int kBins = kTopBins + (1 << kDigitBits);

template <class T>
class SlidingMedian {
 public:
  static constexpr int kMaxThreads = kWarpSize;
  static constexpr int kMinBlocks = 1;
  using Params = MedianParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const StencilJob& job = params.job;
    const Tile tile = params.grid.tile();
    const int element = tile.column * kMaxThreads + thread_index();
    if (element >= job.row_elements()) return;
    SlidingMedian window(job, tile.item, element);
    const int top = tile.row * params.rows;
    for (int tap = 0; tap + 1 < job.size.height; ++tap) window.count_row(top, tap, 1);
    for (int y = top; y < lesser(top + params.rows, job.target.height); ++y) {
      window.count_row(y, job.size.height - 1, 1);
      store(address_of(job.target, {0, y, tile.item}) + element * sizeof(T),
            value_of<T>(static_cast<Key<T>>(window.median(y))));
      window.count_row(y, 0, -1);
    }
  }

 private:
  static constexpr int kLowBits = 8 * sizeof(T) - 8;

  SUBTEXEL_DEVICE SlidingMedian(const StencilJob& job, int item, int element)
      : job_(job),
        origin_(job.source.origin(item) + element % job.source.channels * sizeof(T)),
        x_(element / job.source.channels),
        fill_(job.fill_of<T>(element % job.source.channels)) {
    clear(0, kTopBins);
  }

  // All of a thread's bins lie in one bank of its own, so there are no bank conflicts.
  static SUBTEXEL_DEVICE int offset_of(int bin) { return (bin * kMaxThreads + thread_index()) * 4; }
  static SUBTEXEL_DEVICE int count(int bin) { return load_shared<int>(offset_of(bin)); }
  static SUBTEXEL_DEVICE void add(int bin, int change) {
    store_shared(offset_of(bin), count(bin) + change);
  }
  static SUBTEXEL_DEVICE void clear(int first, int end) {
    for (int bin = first; bin < end; ++bin) store_shared(offset_of(bin), 0);
  }

  template <class Visit>
  SUBTEXEL_DEVICE void for_each_key(int y, int tap_y, const Visit& visit) const {
    const int row = row_at(job_, y, tap_y);
    const std::uint8_t* line = origin_ + row * job_.source.row_stride;
    const int step = job_.source.pixel_size();
    const int left = x_ - (job_.size.width >> 1);
    if (row >= 0 && left >= 0 && left + job_.size.width <= job_.source.width) {
      for (int x = left; x < left + job_.size.width; ++x) visit(key_of(load<T>(line + x * step)));
      return;
    }
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < job_.size.width; ++tap) {
      const int x = column_at(job_, x_, tap);
      visit(key_of((x | row) < 0 ? fill_ : load<T>(line + x * step)));
    }
  }

  SUBTEXEL_DEVICE void count_row(int y, int tap_y, int change) {
    for_each_key(y, tap_y, [&](std::uint32_t key) {
      const auto bin = static_cast<int>(key >> kLowBits);
      add(bin, change);
      below_ += bin < bin_ ? change : 0;
    });
  }

  SUBTEXEL_DEVICE std::uint32_t median(int y) {
    int rank = static_cast<int>(job_.area() / 2);
    while (below_ > rank) below_ -= count(--bin_);
    while (below_ + count(bin_) <= rank) below_ += count(bin_++);
    rank -= below_;
    auto known = static_cast<std::uint32_t>(bin_);
    SUBTEXEL_NO_UNROLL
    for (int shift = kLowBits - kDigitBits; shift >= 0; shift -= kDigitBits) {
      known <<= kDigitBits;
      clear(kTopBins, kBins);
      for (int tap = 0; tap < job_.size.height; ++tap) {
        for_each_key(y, tap, [&](std::uint32_t key) {
          const std::uint32_t digit = (key >> shift) - known;
          if (digit < 1 << kDigitBits) add(kTopBins + static_cast<int>(digit), 1);
        });
      }
      for (int bin = kTopBins; count(bin) <= rank; ++bin, ++known) rank -= count(bin);
    }
    return known;
  }

  const StencilJob& job_;
  const std::uint8_t* origin_;
  int x_;
  T fill_;
  int bin_ = 0;    // the bin of the last median
  int below_ = 0;  // keys in the bins before it
};

}  // namespace
}  // namespace stencil

void any_median_on_gpu(ContextState& state, const StencilJob& job) {
  using namespace stencil;
  // A thread's first window costs as much as sliding it by half of its height.
  const int rows = std::max(32, job.size.height);
  const TileGrid grid{Divisor(divide_up(job.row_elements(), kWarpSize)),
                      Divisor(divide_up(job.target.height, rows))};
  const LaunchShape shape{grid.blocks(job.target.count()), kWarpSize, kBins * kWarpSize * 4};
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    launch<SlidingMedian<decltype(element)>>(state.queue(), shape, {job, grid, rows});
  });
}

}  // namespace subtexel::detail
