// The jobs that take a picture from any Format to any other.
#pragma once

#include <span>

#include "runtime/context_state.hpp"
#include "subtexel/convert.hpp"

namespace subtexel::detail {

/// The frames have been checked, are on the context's device, and do not overlap.
void convert_frames(ContextState& state, std::span<const Frame> sources,
                    std::span<const Frame> targets, const ConvertOptions& options);

}  // namespace subtexel::detail
