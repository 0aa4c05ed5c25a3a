// The separable engine.
#pragma once

#include <span>

#include "engines/separable/plans.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// The batches have 1 to 4 channels, are on the context's device, and do not overlap.
void resize_batch(ContextState& state, const Recipe& recipe, const Batch& source,
                  const Batch& target);

/// One entry of evenly spaced images, or a list of single ones. All frames have one shape.
void resize_routes_on_cpu(ContextState& state, std::span<const RoutedRecipe> images,
                          const Ends& ends);
void resize_routes_on_gpu(ContextState& state, std::span<const RoutedRecipe> images,
                          const Ends& ends);

std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe);
const CpuResizePlan& cached_cpu_plan(ContextState& state, const Recipe& recipe);

/// A cached GPU plan, between looking it up and the end of its launches.
template <class Kind>
struct PlanInUse {
  Kind& plan;
  gpu::Queue& queue;
  bool capturing;

  const Kind* operator->() const { return &plan; }
  void finish() const { capturing ? plan.keep_forever() : queue.mark_tables_used(); }
};

/// A layout without packed rows asks for a general kernel.
PlanInUse<RoutedPlan> routed_plan(ContextState& state, const Recipe& recipe, const Layout& layout);

}  // namespace subtexel::detail
