// The gather engine. Batches are on the context's device, and do not overlap.
#pragma once

#include <string_view>

#include "call/runs.hpp"
#include "engines/gather/job.hpp"
#include "runtime/context_state.hpp"
#include "subtexel/warp.hpp"

namespace subtexel::detail {

/// With a matrix for each image, the run has at most Coordinates::kMaxMatrices of them.
void gather_run(ContextState& state, const Run& run, const Coordinates& coordinates,
                const WarpOptions& options);

/// Images `first` to `first + count - 1` of a run.
Run part_of(const Run& run, int first, int count);

void gather_on_cpu(ContextState& state, const GatherJob& job);

/// Returns the kernel's name.
std::string_view gather_on_gpu(ContextState& state, const GatherJob& job, Fetch fetch);

}  // namespace subtexel::detail
