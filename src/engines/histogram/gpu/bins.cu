// Histograms of any type on the GPU. A thread goes down a column, and makes one atomic addition for
// each run of pixels in the same bin, so a flat image causes little contention. If the bins fit in
// shared memory, a block counts there and adds its totals to global memory at the end.
#include "engines/histogram/kernels.hpp"
#include "gpu/clear.hpp"
#include "gpu/column_strips.hpp"
#include "gpu/pixel_stages.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace histogram {
namespace {

using namespace gpu;

constexpr int kMostSharedBins = 4096;

struct CountBins {
  static constexpr int kMaxThreads = kStripWidth;
  static constexpr int kMinBlocks = 4;
  struct Params {
    BinningJob job;
    TileGrid strips;
    int shared_bins;  ///< the number of bins, or 0 if they are counted in global memory
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const BinningJob& job = params.job;
    const Tile strip = params.strips.tile();
    std::uint32_t* totals = job.counts + std::int64_t{strip.item} * job.bins.count;
    for (int bin = thread_index(); bin < params.shared_bins; bin += kMaxThreads)
      store_shared(4 * bin, 0U);
    sync_block();
    int bin = -1;
    std::uint32_t length = 0;
    const auto end_run = [&] {
      if (bin < 0) return;
      params.shared_bins > 0 ? add_to_shared(4 * bin, length)
                             : static_cast<void>(atomic_add(totals + bin, length));
    };
    const int image = strip.item / job.images.planes;
    walk_column(job.images, strip, [&](PixelIndex at) {
      const bool counts = job.mask.images.data == nullptr || job.mask.is_set({at.x, at.y, image});
      const int next = counts ? job.bins.bin_of(value_at(job.images, at)) : -1;
      if (next != bin) end_run();
      length = next == bin ? length + 1 : 1;
      bin = next;
    });
    end_run();
    sync_block();
    for (bin = thread_index(); bin < params.shared_bins; bin += kMaxThreads) {
      length = load_shared<std::uint32_t>(4 * bin);
      if (length != 0) atomic_add(totals + bin, length);
    }
  }
};

struct FindRanges {
  static constexpr int kMaxThreads = kStripWidth;
  static constexpr int kMinBlocks = 4;
  struct Params {
    Batch images;
    TileGrid strips;
    FiniteRange* ranges;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile strip = params.strips.tile();
    FiniteRange own;
    walk_column(params.images, strip, [&](PixelIndex at) { own.add(value_at(params.images, at)); });
    raise_by_warp(&params.ranges[strip.item].greatest, own.greatest);
    raise_by_warp(&params.ranges[strip.item].inverted_least, own.inverted_least);
  }
};

}  // namespace
}  // namespace histogram

void bin_on_gpu(ContextState& state, const BinningJob& job) {
  using namespace histogram;
  const TileGrid strips = strips_of(job.images);
  const int shared_bins = job.bins.count <= kMostSharedBins ? job.bins.count : 0;
  clear_words(state.queue(), job.counts, job.images.count() * job.bins.count);
  launch<CountBins>(state.queue(),
                    {strips.blocks(job.images.count()), kStripWidth, 4 * shared_bins},
                    {job, strips, shared_bins});
}

void tally_on_gpu(ContextState& state, const TallyJob& job) {
  gpu::launch_for_each_pixel(state.queue(), job.target, WriteTally{job});
}

void find_levels_on_gpu(ContextState& state, const FiniteRangeJob& job) {
  using namespace histogram;
  const std::int64_t items = job.source.count();
  const Scratch memory(state, static_cast<std::size_t>(items) * sizeof(FiniteRange));
  auto* ranges = reinterpret_cast<FiniteRange*>(memory.data());
  const TileGrid strips = strips_of(job.source);
  clear_words(state.queue(), &ranges->greatest, 2 * items);
  launch<FindRanges>(state.queue(), {strips.blocks(items), kStripWidth},
                     {job.source, strips, ranges});
  launch_for_each_pixel(state.queue(), job.target, WriteLevels{job, ranges});
}

}  // namespace subtexel::detail
