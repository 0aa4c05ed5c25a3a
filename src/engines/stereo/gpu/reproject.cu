#include "engines/stereo/reproject.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {

void reproject_on_gpu(ContextState& state, const ReprojectJob& job) {
  gpu::launch_pixel_stages<Reproject>(state.queue(), job);
}

void scale_rays_on_gpu(ContextState& state, const DepthJob& job) {
  with_depth(job.depth.type, [&](auto element) {
    gpu::launch_pixel_stages<DepthsToPoints<decltype(element)>>(state.queue(), job);
  });
}

void pass_lens_on_gpu(ContextState& state, const LensJob& job) {
  gpu::launch_for_each_pixel(state.queue(), job.target, ThroughLens{job});
}

}  // namespace subtexel::detail
