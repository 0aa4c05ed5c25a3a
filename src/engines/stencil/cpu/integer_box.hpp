#pragma once

#include "engines/stencil/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// One band of a job whose reducer is a NarrowMean.
void integer_box_on_cpu(const StencilJob& job, const Band& band, Arena& arena);

}  // namespace subtexel::detail
