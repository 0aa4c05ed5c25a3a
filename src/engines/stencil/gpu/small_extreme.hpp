#pragma once

#include "engines/stencil/kernels.hpp"

namespace subtexel::detail {

/// False, with nothing queued, unless this is an erosion or a dilation of bytes in a small square.
bool small_extreme_on_gpu(ContextState& state, const StencilJob& job, Reduction reduction);

}  // namespace subtexel::detail
