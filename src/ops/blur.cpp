#include "subtexel/blur.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "base/gaussian.hpp"
#include "call/blurring.hpp"
#include "call/filter_checks.hpp"
#include "call/holes.hpp"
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

// An axis with a sigma of 0 gets a single tap. Its sigma becomes 1 to avoid a division by zero,
// since a single tap has the weight 1 for any positive sigma.
ImageGaussian gaussian_of(Sigma sigma, std::size_t index, const GaussianOptions& options) {
  for (const double value : {sigma.x, sigma.y}) {
    if (std::isfinite(value) && value >= 0) continue;
    reject("gaussian_blur: sigmas[{}]={} is out of range; give a finite number, 0 or more", index,
           value);
  }
  const Window size =
      options.size ? *options.size : Window(default_side(sigma.x), default_side(sigma.y));
  return {{sigma.x > 0 ? sigma.x : 1, sigma.y > 0 ? sigma.y : 1},
          {sigma.x > 0 ? size.width : 1, sigma.y > 0 ? size.height : 1}};
}

void blur_valid(ContextState& state, const Run& run, std::span<const double> across,
                std::span<const double> down, Border border, double invalid) {
  run_job(state, HoleBlurJob{run.source, run.target, across, down, border,
                             Hole(invalid, run.source.type)});
}

void blur_valid(ContextState& state, const Run& run, const ImageGaussian& gaussian, Border border,
                double invalid) {
  blur_valid(state, run, gaussian_weights(gaussian.sigmas.across, gaussian.size.width),
             gaussian_weights(gaussian.sigmas.down, gaussian.size.height), border, invalid);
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
  const Fill fill =
      fill_with_holes("gaussian_blur", sources, options.invalid, options.fill, options.alpha);
  const Surroundings surroundings{size, options.border, fill, options.alpha};
  check_filter("gaussian_blur", state, sources, targets, surroundings, TargetType::same);
  for_each_run(state, sources, targets, [&](const Run& run) {
    if (options.invalid)
      return blur_valid(state, run, {{sigma.x, sigma.y}, size}, options.border, *options.invalid);
    blur_run(state, run, surroundings, {sigma.x, sigma.y});
  });
}

void gaussian_blur(Context& context, Views sources, std::span<const Sigma> sigmas, Views targets,
                   const GaussianOptions& options) {
  ContextState& state = ContextState::of(context);
  if (sigmas.size() != sources.size()) {
    reject("gaussian_blur: sigmas has {} entries for {} images; give one for each", sigmas.size(),
           sources.size());
  }
  const Fill fill =
      fill_with_holes("gaussian_blur", sources, options.invalid, options.fill, options.alpha);
  const Surroundings surroundings{options.size.value_or(1), options.border, fill, options.alpha};
  check_odd_window("gaussian_blur", surroundings.size);
  check_filter("gaussian_blur", state, sources, targets, surroundings, TargetType::same);
  std::vector<ImageGaussian> gaussians;
  gaussians.reserve(sigmas.size());
  for (const Sigma sigma : sigmas)
    gaussians.push_back(gaussian_of(sigma, gaussians.size(), options));
  const ImageGaussian* next = gaussians.data();
  for_each_run(state, sources, targets, [&](const Run& run) {
    if (options.invalid) {
      for (int index = 0; index < run.source.images; ++index)
        blur_valid(state, sliced_images(run, index), next[index], options.border, *options.invalid);
    } else {
      blur_each_image(state, run, surroundings, {next, next + run.source.images});
    }
    next += run.source.images;
  });
}

void box_blur(Context& context, const ImageView& source, Window size, const ImageView& target,
              const BoxOptions& options) {
  box_blur(context, {&source, 1}, size, {&target, 1}, options);
}

void box_blur(Context& context, Views sources, Window size, Views targets,
              const BoxOptions& options) {
  ContextState& state = ContextState::of(context);
  const Fill fill =
      fill_with_holes("box_blur", sources, options.invalid, options.fill, options.alpha);
  const Surroundings surroundings{size, options.border, fill, options.alpha};
  check_filter("box_blur", state, sources, targets, surroundings, TargetType::same);
  if (!options.invalid)
    return filter_images(state, sources, targets, surroundings, Reduction::mean);
  const auto equal_weights = [](int taps) {
    return std::vector(static_cast<std::size_t>(taps), 1.0 / taps);
  };
  for_each_run(state, sources, targets, [&](const Run& run) {
    blur_valid(state, run, equal_weights(size.width), equal_weights(size.height), options.border,
               *options.invalid);
  });
}

}  // namespace subtexel
