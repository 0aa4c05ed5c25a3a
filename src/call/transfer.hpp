// Conversions with one end on the host and the other on a CUDA context's GPU. Each batch is one
// image, and pixels cross the bus in the host's format.
#pragma once

#include "base/batch.hpp"
#include "base/conversion.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

void upload(ContextState& state, const Batch& host, const Batch& device,
            const Conversion& conversion);

/// Returns when the host has the pixels.
void download(ContextState& state, const Batch& device, const Batch& host,
              const Conversion& conversion);

}  // namespace subtexel::detail
