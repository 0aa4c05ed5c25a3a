// cost_volume() on the GPU. A thread writes 16 disparities of one pixel, and neighbouring threads
// take neighbouring columns. The kernel is bound by the bandwidth of its stores.
#include "engines/stereo/costs.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail::matching {
namespace {

using namespace gpu;

constexpr int kThreads = 256;
constexpr int kDisparitiesPerThread = 16;

struct CostParams {
  CostJob job;
  TileGrid grid;
};

template <stereo::Cost Kind>
struct WriteSlices {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 5;
  using Params = CostParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const CostJob& job = params.job;
    const Batch& volume = job.volume;
    const Tile tile = params.grid.tile();
    const int x = tile.column * kThreads + thread_index();
    const int y = tile.item;
    if (x >= volume.width) return;
    const int first = tile.row * kDisparitiesPerThread;
    const int seen = x - job.first_disparity - first;
    const int count = lesser(volume.channels - first, kDisparitiesPerThread);
    auto* target = reinterpret_cast<std::uint8_t*>(&element_at<float>(volume, x, y, first));
    if (job.left.channels == 1 && count == kDisparitiesPerThread) {
      const std::uint32_t left = job.left_words(x, y);
      std::uint32_t rights[kDisparitiesPerThread];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kDisparitiesPerThread; ++i)
        rights[i] = job.right_words(clamped_index(seen - i, volume.width), y);
      SUBTEXEL_UNROLL
      for (int i = 0; i < kDisparitiesPerThread; ++i, target += volume.channel_stride)
        store(target, cost_of<Kind>(left, rights[i]));
      return;
    }
    SUBTEXEL_NO_UNROLL
    for (int i = 0; i < count; ++i, target += volume.channel_stride) {
      const int column = clamped_index(seen - i, volume.width);
      float sum = 0;
      for (int c = 0, row = y; c < job.left.channels; ++c, row += volume.height)
        sum += cost_of<Kind>(job.left_words(x, row), job.right_words(column, row));
      store(target, sum);
    }
  }
};

}  // namespace

void on_gpu::find_words(ContextState& state, const CostJob& job) {
  with_element(job.left.type, [&](auto element) {
    using T = decltype(element);
    if (job.cost == stereo::Cost::census)
      return gpu::launch_pixel_stages<CostWords<T, true>>(state.queue(), job);
    gpu::launch_pixel_stages<CostWords<T, false>>(state.queue(), job);
  });
}

void on_gpu::write_costs(ContextState& state, const CostJob& job) {
  // Consecutive blocks take all disparities of one row, because the stores would evict that row's
  // inputs from the cache before any later visit.
  const TileGrid grid{Divisor(divide_up(job.volume.width, kThreads)),
                      Divisor(divide_up(job.volume.channels, kDisparitiesPerThread))};
  const LaunchShape shape{grid.blocks(job.volume.height), kThreads};
  with_cost(job.cost, [&](auto cost) {
    launch<WriteSlices<decltype(cost)::value>>(state.queue(), shape, {job, grid});
  });
}

}  // namespace subtexel::detail::matching
