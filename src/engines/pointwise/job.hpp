// The pointwise engine, for the public functions and for other engines. Batches are on the
// context's device, and do not overlap.
#pragma once

#include <optional>
#include <vector>

#include "base/batch.hpp"
#include "base/conversion.hpp"
#include "call/runs.hpp"
#include "runtime/context_state.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

void convert_batch(ContextState& state, Batch source, Batch target,
                   const Conversion& conversion = {});

/// `target` has at most 4 channels.
void fill_batch(ContextState& state, const Batch& target, const Colour& colour);

/// Calls operation(run) for each run of `sources` and `targets`, as if all sources had been read
/// before any target was written.
template <class Operation>
void for_each_run(ContextState& state, Views sources, Views targets, const Operation& operation) {
  const bool overlap = may_overlap(sources, targets);
  std::vector<std::pair<Temporary, Batch>> deferred;
  for (std::size_t first = 0; first < sources.size();) {
    const Run run = run_at(sources, targets, first);
    first += static_cast<std::size_t>(run.source.images);
    if (overlap) {
      deferred.emplace_back(Temporary(state, run.target), run.target);
      operation(Run{run.source, deferred.back().first.batch()});
    } else {
      operation(run);
    }
  }
  const std::string_view kernel = state.last_kernel;
  for (const auto& [result, target] : deferred) convert_batch(state, result.batch(), target);
  state.last_kernel = kernel;
}

}  // namespace subtexel::detail
