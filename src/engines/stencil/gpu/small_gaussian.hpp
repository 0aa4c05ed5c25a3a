#pragma once

#include "engines/stencil/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// False unless the job is a square Gaussian of up to 7 taps on one channel of float32.
bool blur_in_registers_on_gpu(ContextState& state, const StencilJob& job,
                              const SeparableWeights& weights);

}  // namespace subtexel::detail
