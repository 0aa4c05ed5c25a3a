#include "engines/stereo/reproject.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {

void reproject_on_gpu(ContextState& state, const ReprojectJob& job) {
  matching::launch_pixel_stages<Reproject>(state, job);
}

}  // namespace subtexel::detail
