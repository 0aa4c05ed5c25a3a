// The pointwise kernels. Batches have at most 4 channels. GPU functions return the kernel's name.
#pragma once

#include <string_view>

#include "core/batch.hpp"
#include "gpu/runtime.hpp"
#include "pointwise/conversion.hpp"

namespace subtexel::detail {

class ContextState;

void convert_on_cpu(ContextState& state, const Batch& source, const Batch& target,
                    const Conversion& conversion);

std::string_view convert_on_gpu(gpu::Queue& queue, const Batch& source, const Batch& target,
                                const Conversion& conversion);

void fill_on_gpu(gpu::Queue& queue, const Batch& target, const Colour& colour);

}  // namespace subtexel::detail
