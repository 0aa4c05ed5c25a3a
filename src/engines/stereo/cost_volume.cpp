// The public cost_volume().
#include <vector>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "engines/stereo/checks.hpp"
#include "engines/stereo/costs.hpp"
#include "runtime/placer.hpp"
#include "subtexel/correlate.hpp"

namespace subtexel::stereo {

using namespace detail;
using namespace detail::matching;

namespace {

// Costs that are summed over a window pass through a slab of about this size, which caches hold.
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

void cost_volume(Context& context, const ImageView& left, const ImageView& right,
                 const ImageView& volume, const CostVolumeOptions& options) {
  constexpr std::string_view kName = "cost_volume";
  ContextState& state = ContextState::of(context);
  check_known(options.cost);
  check_between(kName, "min_disparity", options.min_disparity, -kMaxSide, kMaxSide);
  check_odd_window(kName, options.window, kMaxWindowSide);
  check_pair(kName, state, left, right);
  if (std::int64_t{left.height()} * left.channels() > INT32_MAX)
    reject("cost_volume: the images are {}, which is 2^31 rows or more in all; give fewer",
           describe(left.shape()));
  const int count = volume.channels();
  check_float_output(kName, state, volume, {left.width(), left.height(), count});
  check_apart(kName, std::array{left, right}, {&volume, 1});

  CostJob job{batch_of(left),
              batch_of(right),
              batch_of(volume),
              options.min_disparity,
              options.cost,
              {},
              {}};
  const std::int64_t slice_bytes = std::int64_t{4} * left.width() * left.height();
  Slab slab{};
  if (options.window > 1)
    slab.disparities =
        static_cast<int>(std::clamp<std::int64_t>(kSlabBytes / slice_bytes, 1, count));
  const Workspace workspace(state, kName, place_planes(job, slab, Placer()));
  place_planes(job, slab, workspace.placer());
  if (!is_words_already(job))
    (state.on_gpu() ? on_gpu::find_words : on_cpu::find_words)(state, job);
  const auto write_costs = state.on_gpu() ? on_gpu::write_costs : on_cpu::write_costs;
  if (options.window == 1) return write_costs(state, job);

  const std::vector<float> ones(static_cast<std::size_t>(options.window), 1);
  for (int first = 0; first < count; first += slab.disparities) {
    const ImageView sums =
        volume.sliced_channels(first, std::min(slab.disparities, count - first)).on(state.device());
    const ImageView costs =
        ImageView::planar(slab.costs, Type::float32, sums.shape()).on(state.device());
    job.volume = batch_of(costs);
    job.first_disparity = options.min_disparity + first;
    write_costs(state, job);
    correlate_separable(context, costs, ones, ones, sums, {.border = Border::replicate});
  }
}

}  // namespace subtexel::stereo
