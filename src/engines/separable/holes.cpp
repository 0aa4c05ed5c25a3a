#include "engines/separable/holes.hpp"

#include "engines/separable/exact_weights.hpp"

namespace subtexel::detail {
namespace {

void run_passes(ContextState& state, const HolePasses& passes) {
  (state.on_gpu() ? filter_holes_on_gpu : filter_holes_on_cpu)(state, passes);
}

}  // namespace

void run_job(ContextState& state, const HoleResizeJob& job) {
  const auto& [recipe, route] = job.image;
  const Weights<double> across = exact_weights(recipe, recipe.x);
  const Weights<double> down = exact_weights(recipe, recipe.y);
  const auto axis = [](const Weights<double>& table, int source_size) {
    return HoleAxis{table.windows.data(), table.values.data(), table.max_taps, source_size,
                    Border::constant};
  };
  run_passes(state, {route.input(), route.output(), axis(across, recipe.x.source_size),
                     axis(down, recipe.y.source_size), job.hole});
}

void run_job(ContextState& state, const HoleBlurJob& job) {
  const auto axis = [&](std::span<const double> weights, int source_size) {
    return HoleAxis{nullptr, weights.data(), static_cast<int>(weights.size()), source_size,
                    job.border};
  };
  run_passes(state, {job.source, job.target, axis(job.across, job.source.width),
                     axis(job.down, job.source.height), job.hole});
}

}  // namespace subtexel::detail
