#include "engines/gather/kernels.hpp"

#include <algorithm>
#include <cstdlib>

#include "call/sampling.hpp"

namespace subtexel::detail {
namespace {

Batch channels_of(Batch batch, int first, int count) {
  batch.data += first * batch.channel_stride;
  batch.channels = count;
  if (count == 1) batch.channel_stride = batch.element_size;
  return batch;
}

// Enough to shrink the whole source into the target, and never so many that a wild matrix stalls.
int max_reach_for(const Run& run) {
  constexpr int kLeastReach = 32;
  const double ratio = static_cast<double>(run.source.width) * run.source.height /
                       (static_cast<double>(run.target.width) * run.target.height);
  return std::max(kLeastReach, static_cast<int>(std::sqrt(ratio)));
}

}  // namespace

Run part_of(const Run& run, int first, int count) {
  Run part = run;
  for (Batch* batch : {&part.source, &part.target}) {
    batch->data += first * batch->image_stride;
    batch->images = count;
  }
  return part;
}

void gather_run(ContextState& state, const Run& run, const Coordinates& coordinates,
                const WarpOptions& options) {
  const int channels = run.source.channels;
  const bool planar = std::abs(run.source.pixel_stride) == run.source.element_size;
  const int group = planar && options.alpha == Alpha::none ? 1 : 4;
  for (int first = 0; first < channels; first += group) {
    const int count = std::min(group, channels - first);
    const Batch source = channels_of(run.source, first, count);
    const GatherJob job{.images = source,
                        .source = source_for(source, first, options),
                        .target = channels_of(run.target, first, count),
                        .max_reach = options.antialias ? max_reach_for(run) : 0,
                        .coordinates = coordinates};
    if (state.on_gpu()) {
      state.last_kernel = gather_on_gpu(state, job, options.fetch);
    } else {
      state.last_kernel = "cpu_gather";
      gather_on_cpu(state, job);
    }
  }
}

}  // namespace subtexel::detail
