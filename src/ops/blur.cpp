#include "subtexel/blur.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "call/blurring.hpp"
#include "call/filter_checks.hpp"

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

// An axis with a sigma of 0 has one tap, whose weight is one for any other sigma.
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
  const Surroundings surroundings{options.size.value_or(1), options.border, options.fill,
                                  options.alpha};
  check_odd_window("gaussian_blur", surroundings.size);
  check_filter("gaussian_blur", state, sources, targets, surroundings, TargetType::same);
  std::vector<ImageGaussian> gaussians;
  gaussians.reserve(sigmas.size());
  for (const Sigma sigma : sigmas)
    gaussians.push_back(gaussian_of(sigma, gaussians.size(), options));
  const ImageGaussian* next = gaussians.data();
  for_each_run(state, sources, targets, [&](const Run& run) {
    blur_each_image(state, run, surroundings, {next, next + run.source.images});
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
  const Surroundings surroundings{size, options.border, options.fill, options.alpha};
  check_filter("box_blur", state, sources, targets, surroundings, TargetType::same);
  filter_images(state, sources, targets, surroundings, Reduction::mean);
}

}  // namespace subtexel
