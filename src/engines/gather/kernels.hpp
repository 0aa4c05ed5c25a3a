#pragma once

#include "engines/gather/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

void gather_on_cpu(ContextState& state, const GatherJob& job);

void gather_valid_on_cpu(ContextState& state, const GatherJob& job, Hole hole);
void gather_valid_on_gpu(ContextState& state, const GatherJob& job, Hole hole);

}  // namespace subtexel::detail
