// cost_volume() on the GPU. The stores set the time; the words stay in the caches.
#include "gpu/memory.hpp"
#include "stereo/costs.hpp"
#include "stereo/gpu/pixel_stages.hpp"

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
  static constexpr int kMinBlocks = 6;
  using Params = CostParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const CostJob& job = params.job;
    const Batch& volume = job.volume;
    const Tile tile = params.grid.tile();
    const int x = tile.column * kThreads + thread_index();
    if (x >= volume.width) return;
    const int first = tile.item * kDisparitiesPerThread;
    const int seen = x - job.first_disparity - first;
    const bool inside = seen >= kDisparitiesPerThread && seen < volume.width;
    float sums[kDisparitiesPerThread] = {};
    SUBTEXEL_NO_UNROLL
    for (int c = 0, row = tile.row; c < job.left.channels; ++c, row += volume.height) {
      const std::uint32_t left = job.left_words(x, row);
      const std::uint32_t* right = job.right_words.row(row);
      const auto add_all = [&](const auto& read) {
        SUBTEXEL_UNROLL
        for (int i = 0; i < kDisparitiesPerThread; ++i) sums[i] += cost_of<Kind>(left, read(i));
      };
      if (inside) {
        add_all([&](int i) { return *(right + seen - i); });
      } else {
        add_all([&](int i) { return right[clamped_index(seen - i, volume.width)]; });
      }
    }
    auto* target = reinterpret_cast<std::uint8_t*>(&element_at<float>(volume, x, tile.row, first));
    SUBTEXEL_UNROLL
    for (int i = 0; i < kDisparitiesPerThread; ++i, target += volume.channel_stride) {
      if (first + i < volume.channels) store(target, sums[i]);
    }
  }
};

}  // namespace

void on_gpu::find_words(ContextState& state, const CostJob& job) {
  with_element(job.left.type, [&](auto element) {
    launch_pixel_stages<CostWords<decltype(element)>>(state, job);
  });
}

void on_gpu::write_costs(ContextState& state, const CostJob& job) {
  const TileGrid grid{Divisor(divide_up(job.volume.width, kThreads)), Divisor(job.volume.height)};
  const LaunchShape shape{grid.blocks(divide_up(job.volume.channels, kDisparitiesPerThread)),
                          kThreads};
  with_cost(job.cost, [&](auto cost) {
    launch<WriteSlices<decltype(cost)::value>>(state.queue(), shape, {job, grid});
  });
}

}  // namespace subtexel::detail::matching
