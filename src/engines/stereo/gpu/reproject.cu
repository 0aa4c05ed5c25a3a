#include "engines/stereo/reproject.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {

void reproject_on_gpu(ContextState& state, const ReprojectJob& job) {
  gpu::launch_pixel_stages<Reproject>(state.queue(), job);
}

}  // namespace subtexel::detail
