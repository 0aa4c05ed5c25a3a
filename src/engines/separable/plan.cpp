// Chooses a job's kernel, and finds its plan.
#include <algorithm>

#include <fmt/format.h>

#include "engines/separable/filters.hpp"
#include "engines/separable/gpu/general_plan.hpp"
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

// The tensor-core kernel reads every source pixel, which is a waste when the filter skips most.
bool suits_tensor_cores(const Recipe& recipe) {
  if (recipe.method != Method::fixed_point || recipe.premultiply) return false;
  if (recipe.antialias || recipe.x.blur_taps > 0) return true;
  const double shrinking = recipe.x.ratio() * recipe.y.ratio();
  const double taps = 2 * FilterShape{recipe.filter}.support();
  return shrinking <= (general::has_tap_pairs(recipe) ? 1 : 8 * taps * taps);
}

// The area kernel sums in float32 alone, so a window may have at most kTapsPerBlock taps. A window
// has up to ratio + 2 of them.
bool suits_area_kernel(const ResizeJob& job, const RoutedRecipe& image) {
  const auto& [recipe, route] = image;
  const auto suits = [](const Axis& axis) {
    return axis.ratio() > 1 && axis.ratio() <= kTapsPerBlock - 2;
  };
  return job.is_plain && job.images.size() == 1 && recipe.filter == Filter::area &&
         !recipe.linear_light && suits(recipe.x) && suits(recipe.y) &&
         route.source.main.type == Type::uint8 && route.source.main.packed_rows();
}

void resize_on_gpu(ContextState& state, const ResizeJob& job) {
  const RoutedRecipe& first = job.images.front();
  const GpuKey key{first.recipe, layout_of(job, first)};
  const bool share_a_plan = std::ranges::all_of(job.images.subspan(1), [&](const auto& image) {
    return image.recipe == key.recipe && layout_of(job, image) == key.layout;
  });
  // A list needs no plan, so a CUDA graph can capture one that has not run before.
  if (!share_a_plan || (job.images.size() > 1 && state.queue().capture()))
    return resize_mixed_list(state, job);
  const auto plan =
      state.plans().lease(key, [&] { return plan_for_gpu(state.queue(), key.recipe, key.layout); });
  plan->run(state, job);
}

}  // namespace

Layout layout_of(const ResizeJob& job, const RoutedRecipe& image) {
  const CodedBatch& source = image.route.source;
  Layout layout{source.main.type, job.is_plain,
                job.load.only_picks(source) && source.main.channels >= job.load.channels};
  layout.has_packed_rows = source.coding == Coding::pixels && image.route.input().packed_rows() &&
                           image.route.output().packed_rows();
  if (suits_tensor_cores(image.recipe)) layout.reading = tensor::reading_of(image.route, job.load);
  if (suits_area_kernel(job, image)) layout.area_channels = source.main.channels;
  return layout;
}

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
  if (layout.reading) {
    if (auto plan = plan_gpu_tensor(queue, layout, fixed_weights(recipe, recipe.x),
                                    fixed_weights(recipe, recipe.y))) {
      return plan;
    }
  }
  if (layout.area_channels > 0) return plan_gpu_area(queue, recipe, layout.area_channels);
  return plan_gpu_general(queue, recipe, layout);
}

void run_job(ContextState& state, const ResizeJob& job) {
  (state.on_gpu() ? resize_on_gpu : resize_on_cpu)(state, job);
}

}  // namespace subtexel::detail
