// The planes of a cost volume, and the order of its kernels.
#include <algorithm>

#include "engines/stereo/costs.hpp"
#include "runtime/placer.hpp"
#include "runtime/portion.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

using namespace matching;
using stereo::Cost;

// Costs that are summed over a window are computed a few disparities at a time, into a slab of
// about this size, so that they are still cached when they are summed.
constexpr std::int64_t kSlabBytes = 16 << 20;

struct Slab {
  int disparities;
  float* costs;
};

bool is_words_already(const CostJob& job) {
  return job.cost != Cost::census && job.left.type == Type::float32 && job.left.channels == 1 &&
         job.left.packed_rows() && job.right.packed_rows();
}

std::int64_t place_planes(CostJob& job, Slab& slab, Placer placer) {
  const Rect channels{0, 0, job.left.width, job.left.height * job.left.channels};
  const auto words_for = [&](const Batch& image) -> Plane<std::uint32_t> {
    if (!is_words_already(job)) return placer.plane<std::uint32_t>(channels);
    return {reinterpret_cast<std::uint32_t*>(image.data), image.row_stride / image.element_size};
  };
  job.left_words = words_for(job.left);
  job.right_words = words_for(job.right);
  slab.costs =
      placer.array<float>(std::int64_t{job.left.width} * job.left.height * slab.disparities);
  return placer.bytes();
}

}  // namespace

void run_job(ContextState& state, CostJob job, const FilterStep& sum_windows) {
  const Batch volume = job.volume;
  const std::int64_t slice_bytes = std::int64_t{4} * volume.width * volume.height;
  Slab slab{};
  if (sum_windows) slab.disparities = portion_of(state, volume.channels, slice_bytes, kSlabBytes);
  const Workspace workspace(state, place_planes(job, slab, Placer()), "cost_volume",
                            "use smaller images");
  place_planes(job, slab, Placer(workspace.data()));
  if (!is_words_already(job))
    (state.on_gpu() ? on_gpu::find_words : on_cpu::find_words)(state, job);
  const auto write_costs = state.on_gpu() ? on_gpu::write_costs : on_cpu::write_costs;
  if (!sum_windows) return write_costs(state, job);

  for (int first = 0; first < volume.channels; first += slab.disparities) {
    const int count = std::min(slab.disparities, volume.channels - first);
    job.volume = batch_of(
        ImageView::planar(slab.costs, Type::float32, {volume.width, volume.height, count}));
    write_costs(state, job);
    sum_windows(job.volume, sliced_channels(volume, first, count));
    job.first_disparity += count;
  }
}

}  // namespace subtexel::detail
