#pragma once

#include "engines/stencil/job.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/blur.hpp"

namespace subtexel::detail {

/// Blurs as 8-bit resizing filters, which on a GPU is with tensor cores. Returns false, and does
/// nothing, for a job that this does not suit.
bool blur_bytes(ContextState& state, const StencilJob& job, Sigma sigma);

}  // namespace subtexel::detail
