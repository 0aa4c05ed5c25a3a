#pragma once

#include "engines/gather/gpu/kernels.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail::gather {

/// Runs the job on texture objects over its images. False, with nothing done, where its `fetch`,
/// the layout or this GPU's arithmetic speaks against that.
bool gather_through_textures(ContextState& state, const DirectParams& params);

}  // namespace subtexel::detail::gather
