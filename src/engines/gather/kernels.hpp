#pragma once

#include "engines/gather/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

void gather_on_cpu(ContextState& state, const GatherJob& job);

}  // namespace subtexel::detail
