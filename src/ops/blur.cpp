#include "subtexel/blur.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "call/filter_checks.hpp"
#include "engines/separable/job.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_sigma(double sigma) {
  if (std::isfinite(sigma) && sigma > 0) return;
  reject("gaussian_blur: sigma={} is out of range; give a finite number above 0", sigma);
}

int default_side(double sigma) {
  const double side = 2 * std::ceil(3 * sigma) + 1;
  if (side <= kMaxWindowSide) return static_cast<int>(side);
  reject("gaussian_blur: sigma={} needs a size above {}; give at most {}, or give a size", sigma,
         kMaxWindowSide, kMaxWindowSide / 6);
}

// Most 8-bit Gaussians are resizes that keep the size, which on a GPU use the tensor cores. Each
// window must then be one stretch of the image, and the tables have a row for each output.
bool suits_separable_engine(const StencilJob& job) {
  constexpr int kMostTaps = 63;
  constexpr int kLongestSide = 1 << 16;
  return job.source.type == Type::uint8 && job.border != Border::constant &&
         job.border != Border::wrap && std::max(job.size.width, job.size.height) <= kMostTaps &&
         std::max(job.source.width, job.source.height) <= kLongestSide;
}

Axis blurred_axis(int size, int taps, double sigma) {
  Axis axis = Axis::unchanged(size);
  axis.blur_taps = taps;
  axis.sigma = sigma;
  return axis;
}

void blur(ContextState& state, const StencilJob& job, Sigma sigma) {
  if (!suits_separable_engine(job)) return run_job(state, job, GaussianSigmas{sigma.x, sigma.y});
  const Batch& source = job.source;
  const RoutedRecipe image{{.method = Method::fixed_point,
                            .antialias = false,
                            .x = blurred_axis(source.width, job.size.width, sigma.x),
                            .y = blurred_axis(source.height, job.size.height, sigma.y),
                            .border = job.border},
                           {{source}, {0, 0, source.width, source.height}, job.target}};
  run_job(state, ResizeJob::plain(image));
}

}  // namespace
}  // namespace detail

using namespace detail;

void gaussian_blur(Context& context, const ImageView& source, Sigma sigma, const ImageView& target,
                   const GaussianOptions& options) {
  gaussian_blur(context, {&source, 1}, sigma, {&target, 1}, options);
}

void gaussian_blur(Context& context, Views sources, Sigma sigma, Views targets,
                   const GaussianOptions& options) {
  ContextState& state = ContextState::of(context);
  check_sigma(sigma.x);
  check_sigma(sigma.y);
  const Window size =
      options.size ? *options.size : Window(default_side(sigma.x), default_side(sigma.y));
  check_odd_window("gaussian_blur", size);
  const Surroundings surroundings{size, options.border, options.fill, options.alpha};
  check_filter("gaussian_blur", state, sources, targets, surroundings, TargetType::same);
  for_each_run(state, sources, targets, [&](const Run& run) {
    filter_run(state, run, surroundings, [&](const StencilJob& job) { blur(state, job, sigma); });
  });
}

void box_blur(Context& context, const ImageView& source, Window size, const ImageView& target,
              const BoxOptions& options) {
  box_blur(context, {&source, 1}, size, {&target, 1}, options);
}

void box_blur(Context& context, Views sources, Window size, Views targets,
              const BoxOptions& options) {
  ContextState& state = ContextState::of(context);
  const Surroundings surroundings{size, options.border, options.fill, options.alpha};
  check_filter("box_blur", state, sources, targets, surroundings, TargetType::same);
  filter_images(state, sources, targets, surroundings, Reduction::mean);
}

}  // namespace subtexel
