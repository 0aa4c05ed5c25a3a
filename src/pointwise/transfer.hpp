// Conversions with one end on the host and the other on a CUDA context's GPU. Each batch is one
// image, and pixels cross the bus in the host's format.
#pragma once

#include "core/batch.hpp"
#include "core/context_state.hpp"
#include "pointwise/conversion.hpp"

namespace subtexel::detail {

void upload(ContextState& state, const Batch& host, const Batch& device,
            const Conversion& conversion);

/// Returns when the host has the pixels.
void download(ContextState& state, const Batch& device, const Batch& host,
              const Conversion& conversion);

}  // namespace subtexel::detail
