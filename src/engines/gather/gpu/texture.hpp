#pragma once

#include "engines/gather/gpu/kernels.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail::gather {

/// Runs the job through the texture unit, with a launch for each image. Returns false, and writes
/// nothing, if the job does not call for the unit, its images cannot be textures, or this GPU's
/// unit computes other results than the definition.
bool gather_through_textures(ContextState& state, const DirectParams& params);

}  // namespace subtexel::detail::gather
