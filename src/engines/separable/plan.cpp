#include "engines/separable/job.hpp"

#include <bit>

#include "base/fail.hpp"

namespace subtexel::detail {
namespace {

PlanKey key_of(PlanKind kind, const Recipe& recipe, const Layout& layout) {
  PlanKey key{};
  std::size_t used = 0;
  const auto add = [&](auto... values) {
    ((key.at(used++) = static_cast<std::int64_t>(values)), ...);
  };
  add(kind, recipe.method, recipe.filter, recipe.match, recipe.antialias, recipe.premultiply,
      recipe.unpremultiply, recipe.linear_light, recipe.border);
  add(layout.type, layout.channels, layout.packed_rows, layout.items);
  for (const Axis& axis : {recipe.x, recipe.y}) {
    add(axis.source_size, std::bit_cast<std::int64_t>(axis.begin),
        std::bit_cast<std::int64_t>(axis.end), axis.scaled_size, axis.offset, axis.size,
        axis.blur_taps, std::bit_cast<std::int64_t>(axis.sigma));
  }
  return key;
}

std::unique_ptr<RoutedPlan> plan_routed(gpu::Queue& queue, const Recipe& recipe,
                                        const Layout& layout) {
  if (recipe.method == Method::fixed_point && layout.packed_rows && !recipe.premultiply &&
      !recipe.unpremultiply) {
    const FixedWeights x = fixed_weights(recipe, recipe.x);
    const FixedWeights y = fixed_weights(recipe, recipe.y);
    // The tensor kernel reads every source pixel, which is a waste when the filter skips most.
    const bool sparse = recipe.x.ratio() * recipe.y.ratio() > 8.0 * x.max_taps * y.max_taps;
    if (auto plan = sparse ? nullptr : plan_gpu_tensor(queue, layout, x, y)) return plan;
  }
  return plan_gpu_general(queue, recipe);
}

std::unique_ptr<GpuResizePlan> plan_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                            const Layout& layout) {
  switch (recipe.method) {
    case Method::nearest: return plan_gpu_nearest(queue, recipe);
    case Method::floating_point: return plan_gpu_float(queue, recipe, layout);
    default: return plan_routed(queue, recipe, layout);
  }
}

template <class Kind>
PlanInUse<Kind> cached_gpu_plan(ContextState& state, PlanKind kind, const Recipe& recipe,
                                const Layout& layout,
                                std::unique_ptr<Kind> (*make)(gpu::Queue&, const Recipe&,
                                                              const Layout&)) {
  gpu::Queue& queue = state.queue();
  const PlanKey key = key_of(kind, recipe, layout);
  const bool capturing = queue.capturing();
  Plan* cached = state.plans().find(key);
  if (cached == nullptr && capturing) {
    fail(ErrorCode::device,
         "this work from {}x{} to {}x{} is new to this context, and cannot be planned while a CUDA "
         "graph is being captured; make the same call once before the capture",
         recipe.x.source_size, recipe.y.source_size, recipe.x.size, recipe.y.size);
  }
  if (cached == nullptr) cached = state.plans().insert(key, make(queue, recipe, layout));
  if (capturing) state.plans().pin(key);
  return {static_cast<Kind&>(*cached), queue, capturing};
}

void resize_on_cpu(ContextState& state, const Recipe& recipe, const Batch& source,
                   const Batch& target) {
  const CpuResizePlan& plan = cached_cpu_plan(state, recipe);
  state.last_kernel = plan.kernel();
  const std::int64_t work = source.row_size() * source.height + target.row_size() * target.height;
  state.for_each_band(
      target.count(), target.height, CpuResizePlan::kGranule, work,
      [&](const Band& band, Arena& arena) { plan.run_band(source, target, band, arena); });
}

void resize_on_gpu(ContextState& state, const Recipe& recipe, const Batch& source,
                   const Batch& target) {
  const Layout layout{source.type, source.channels, source.packed_rows() && target.packed_rows(),
                      source.count()};
  const auto plan = cached_gpu_plan(state, PlanKind::gpu_resize, recipe, layout, plan_for_gpu);
  state.last_kernel = plan->run(state.queue(), source, target);
  plan.finish();
}

}  // namespace

std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe) {
  switch (recipe.method) {
    case Method::nearest: return plan_cpu_nearest(recipe);
    case Method::fixed_point: return plan_cpu_fixed(recipe);
    case Method::opencv_linear: return plan_cpu_opencv_linear(recipe);
    default: return plan_cpu_float(recipe);
  }
}

const CpuResizePlan& cached_cpu_plan(ContextState& state, const Recipe& recipe) {
  const PlanKey key = key_of(PlanKind::cpu_resize, recipe, {});
  Plan* cached = state.plans().find(key);
  if (cached == nullptr) cached = state.plans().insert(key, plan_for_cpu(recipe));
  return static_cast<const CpuResizePlan&>(*cached);
}

PlanInUse<RoutedPlan> routed_plan(ContextState& state, const Recipe& recipe, const Layout& layout) {
  return cached_gpu_plan(state, PlanKind::gpu_route, recipe, layout, plan_routed);
}

void resize_batch(ContextState& state, const Recipe& recipe, const Batch& source,
                  const Batch& target) {
  (state.on_gpu() ? resize_on_gpu : resize_on_cpu)(state, recipe, source, target);
}

}  // namespace subtexel::detail
