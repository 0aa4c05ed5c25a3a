// Chooses a job's kernel, and finds its plan.
#include <algorithm>
#include <cstdlib>
#include <tuple>

#include <fmt/core.h>

#include "engines/separable/plans.hpp"

namespace subtexel::detail {
namespace {

struct CpuKey {
  static constexpr Residence kResidence = Residence::host;

  bool operator==(const CpuKey&) const = default;

  Recipe recipe;
};

struct GpuKey {
  static constexpr Residence kResidence = Residence::tables;

  bool operator==(const GpuKey&) const = default;

  [[nodiscard]] std::string describe() const {
    return fmt::format("this work from {}x{} to {}x{}", recipe.x.source_size, recipe.y.source_size,
                       recipe.x.size, recipe.y.size);
  }

  Recipe recipe;
  Layout layout;
};

void resize_on_cpu(ContextState& state, const ResizeJob& job) {
  // The images of a list are planned by the workers, since most will never come again.
  if (job.images.size() > 1) return resize_in_strips(state, job, nullptr);
  const RoutedRecipe& image = job.images.front();
  const auto plan =
      state.plans().lease(CpuKey{image.recipe}, [&] { return plan_for_cpu(image.recipe); });
  if (!job.is_plain) return resize_in_strips(state, job, &*plan);
  const Batch source = image.route.input();
  const Batch target = image.route.output();
  const std::int64_t work = source.row_size() * source.height + target.row_size() * target.height;
  state.for_each_band(
      target.count(), target.height, CpuResizePlan::kGranule, work,
      [&](const Band& band, Arena& arena) { plan->run_band(source, target, band, arena); });
}

// Unless the job is plain, only the tensor-core kernel has a use for the layout. It can serve where
// the load only picks bytes of packed rows.
Layout layout_of(const ResizeJob& job) {
  const auto& [recipe, route] = job.images.front();
  const Batch input = route.input();
  if (job.is_plain) {
    return {input.type, input.channels, input.packed_rows() && route.output().packed_rows(),
            input.count(), true};
  }
  const Batch rows = is_planar(input) ? split_channels(input) : input;
  if (recipe.method != Method::fixed_point || !job.load.only_picks(route.source) ||
      input.channels < job.load.channels || !rows.packed_rows()) {
    return {};
  }
  return {Type::uint8, rows.channels, true, rows.count() * std::ssize(job.images)};
}

// Whether the images differ only in their addresses and flips.
bool have_one_geometry(std::span<const RoutedRecipe> images) {
  const auto geometry = [](const RoutedRecipe& image) {
    Batch input = image.route.input();
    Batch target = image.route.target;
    input.data = target.data = nullptr;
    target.pixel_stride = std::abs(target.pixel_stride);
    return std::tuple(image.recipe, input, target, image.route.is_transposed);
  };
  return !images.front().route.is_transposed &&
         std::ranges::all_of(images, [&, first = geometry(images.front())](const auto& image) {
           return geometry(image) == first;
         });
}

void resize_on_gpu(ContextState& state, const ResizeJob& job) {
  const bool is_list = job.images.size() > 1;
  const GpuKey key{job.images.front().recipe, layout_of(job)};
  if (is_list && !(key.layout.packed_rows && have_one_geometry(job.images)))
    return resize_mixed_list(state, job);
  const auto plan =
      state.plans().lease(key, [&] { return plan_for_gpu(state.queue(), key.recipe, key.layout); });
  if (is_list && !plan->takes_lists()) return resize_mixed_list(state, job);
  plan->run(state, job);
}

}  // namespace

std::unique_ptr<CpuResizePlan> plan_for_cpu(const Recipe& recipe) {
  switch (recipe.method) {
    case Method::nearest: return plan_cpu_nearest(recipe);
    case Method::fixed_point: return plan_cpu_fixed(recipe);
    case Method::floating_point: return plan_cpu_float(recipe);
    case Method::opencv_linear: return plan_cpu_opencv_linear(recipe);
  }
  ruled_out();
}

std::unique_ptr<GpuResizePlan> plan_for_gpu(gpu::Queue& queue, const Recipe& recipe,
                                            const Layout& layout) {
  if (layout.is_plain && recipe.method == Method::nearest) return plan_gpu_nearest(queue, recipe);
  if (layout.is_plain && recipe.method == Method::floating_point)
    return plan_gpu_float(queue, recipe, layout);
  if (recipe.method == Method::fixed_point && layout.packed_rows && !recipe.premultiply) {
    const FixedWeights x = fixed_weights(recipe, recipe.x);
    const FixedWeights y = fixed_weights(recipe, recipe.y);
    // The tensor kernel reads every source pixel, which is a waste when the filter skips most.
    const bool sparse = recipe.x.ratio() * recipe.y.ratio() > 8.0 * x.max_taps * y.max_taps;
    if (auto plan = sparse ? nullptr : plan_gpu_tensor(queue, layout, x, y)) return plan;
  }
  return plan_gpu_general(queue, recipe);
}

void run_job(ContextState& state, const ResizeJob& job) {
  (state.on_gpu() ? resize_on_gpu : resize_on_cpu)(state, job);
}

}  // namespace subtexel::detail
