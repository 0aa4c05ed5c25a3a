// Turns the spans of views that operations take into the batches that engines take.
#pragma once

#include <functional>
#include <vector>

#include "base/batch.hpp"
#include "call/overlap.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Consecutive pairs of a source and its target that are evenly spaced and of one geometry, and so
/// can share a launch.
struct Run {
  Batch source;
  Batch target;
};

/// The fewest runs that hold all pairs, in their order.
std::vector<Run> runs_of(Views sources, Views targets);

/// Gives each run a temporary target, and copies those to the real ones after the last.
void run_through_temporaries(ContextState& state, const std::vector<Run>& runs,
                             const std::function<void(const Run&)>& operation);

/// Calls operation(run) for each run of `sources` and `targets`, as if all sources had been read
/// before any target was written.
template <class Operation>
void for_each_run(ContextState& state, Views sources, Views targets, const Operation& operation) {
  const std::vector<Run> runs = runs_of(sources, targets);
  if (may_overlap(sources, targets))
    return run_through_temporaries(state, runs, std::cref(operation));
  for (const Run& run : runs) operation(run);
}

}  // namespace subtexel::detail
