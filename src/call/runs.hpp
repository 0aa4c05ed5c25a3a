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

using Runs = std::span<const Run>;

/// `count` of a run's images, from `first` on.
inline Run sliced_images(const Run& run, int first, int count = 1) {
  return {sliced_images(run.source, first, count), sliced_images(run.target, first, count)};
}

/// The fewest runs that hold all pairs, in their order.
std::vector<Run> runs_of(Views sources, Views targets);

/// Calls `operation` with a temporary in place of each run's target, and then copies the
/// temporaries to the real targets.
void run_through_temporaries(ContextState& state, Runs runs,
                             const std::function<void(Runs)>& operation);

/// Calls operation(runs) once, as if all sources had been read before any target was written.
template <class Operation>
void with_runs(ContextState& state, Views sources, Views targets, const Operation& operation) {
  const std::vector<Run> runs = runs_of(sources, targets);
  if (may_overlap(sources, targets))
    return run_through_temporaries(state, runs, std::cref(operation));
  operation(Runs(runs));
}

/// As with_runs(), but calls operation(run) for each run in turn.
template <class Operation>
void for_each_run(ContextState& state, Views sources, Views targets, const Operation& operation) {
  with_runs(state, sources, targets, [&](Runs runs) {
    for (const Run& run : runs) operation(run);
  });
}

}  // namespace subtexel::detail
