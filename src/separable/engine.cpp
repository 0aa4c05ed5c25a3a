#include "separable/engine.hpp"

#include <bit>

#include "core/fail.hpp"
#include "separable/plans.hpp"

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

std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe) {
  switch (recipe.method) {
    case Method::nearest: return plan_cpu_nearest(recipe);
    case Method::fixed_point: return plan_cpu_fixed(recipe);
    case Method::opencv_linear: return plan_cpu_opencv_linear(recipe);
    default: return plan_cpu_float(recipe);
  }
}

std::unique_ptr<GpuResizePlan> plan_fixed_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                                  const Layout& layout) {
  const FixedWeights x = fixed_weights(recipe, recipe.x);
  const FixedWeights y = fixed_weights(recipe, recipe.y);
  // The tensor kernel reads every source pixel, which is a waste when the filter skips most.
  const bool sparse = recipe.x.ratio() * recipe.y.ratio() > 8.0 * x.max_taps * y.max_taps;
  if (layout.packed_rows && !recipe.premultiply && !recipe.unpremultiply && !sparse) {
    if (auto plan = plan_gpu_tensor(queue, layout, x, y)) return plan;
  }
  return plan_gpu_fixed(queue, recipe, x, y);
}

std::unique_ptr<GpuResizePlan> plan_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                            const Layout& layout) {
  switch (recipe.method) {
    case Method::nearest: return plan_gpu_nearest(queue, recipe);
    case Method::fixed_point: return plan_fixed_for_gpu(queue, recipe, layout);
    case Method::opencv_linear: return plan_gpu_opencv_linear(queue, recipe);
    default: return plan_gpu_float(queue, recipe, layout);
  }
}

void resize_on_cpu(ContextState& state, const Recipe& recipe, const Batch& source,
                   const Batch& target) {
  const PlanKey key = key_of(PlanKind::cpu_resize, recipe, {});
  Plan* cached = state.plans().find(key);
  if (cached == nullptr) cached = state.plans().insert(key, plan_for_cpu(recipe));
  const auto& plan = static_cast<const CpuResizePlan&>(*cached);
  state.last_kernel = plan.kernel();
  plan.run(state, source, target);
}

void resize_on_gpu(ContextState& state, const Recipe& recipe, const Batch& source,
                   const Batch& target) {
  gpu::Queue& queue = state.queue();
  const Layout layout{source.type, source.channels, source.packed_rows() && target.packed_rows(),
                      source.count()};
  const PlanKey key = key_of(PlanKind::gpu_resize, recipe, layout);
  const bool capturing = queue.capturing();
  Plan* cached = state.plans().find(key);
  if (cached == nullptr && capturing) {
    fail(ErrorCode::device,
         "this work from {}x{} to {}x{} is new to this context, and cannot be planned while a CUDA "
         "graph "
         "is being captured; make the same call once before the capture",
         source.width, source.height, target.width, target.height);
  }
  if (cached == nullptr) cached = state.plans().insert(key, plan_for_gpu(queue, recipe, layout));
  auto& plan = static_cast<GpuResizePlan&>(*cached);
  state.last_kernel = plan.kernel();
  plan.run(queue, source, target);
  if (capturing) {
    state.plans().pin(key);
    plan.keep_forever();
  } else {
    queue.mark_tables_used();
  }
}

}  // namespace

void resize_batch(ContextState& state, const Recipe& recipe, const Batch& source,
                  const Batch& target) {
  (state.on_gpu() ? resize_on_gpu : resize_on_cpu)(state, recipe, source, target);
}

}  // namespace subtexel::detail
