#include "engines/gather/holes.hpp"
#include "engines/gather/kernels.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {

void gather_valid_on_gpu(ContextState& state, const GatherJob& job, Hole hole) {
  with_element<TypeSet::filter>(job.images.type, [&](auto element) {
    gpu::launch_for_each_pixel(state.queue(), job.target,
                               GatherValid<decltype(element)>{job, hole});
  });
}

}  // namespace subtexel::detail
