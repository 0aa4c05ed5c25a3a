// The public gaussian_blur() and box_blur().
#include "subtexel/blur.hpp"

#include <cmath>
#include <vector>

#include "base/fail.hpp"
#include "call/filter_checks.hpp"
#include "engines/separable/filters.hpp"
#include "engines/separable/gaussian.hpp"

namespace subtexel {
namespace detail {
namespace {

// Two passes of this many float32 roundings leave a flat 16-bit image within half a level.
constexpr int kMostPlainTaps = 101;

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

std::vector<float> rounded_weights(double sigma, int side) {
  const std::vector<double> weights = gaussian_weights(sigma, side);
  return {weights.begin(), weights.end()};
}

struct Gaussian final : Plan {
  Gaussian(Sigma sigma, Window size)
      : across(rounded_weights(sigma.x, size.width)), down(rounded_weights(sigma.y, size.height)) {}

  [[nodiscard]] std::size_t bytes() const override {
    return (across.size() + down.size()) * sizeof(float);
  }

  std::vector<float> across;
  std::vector<float> down;
};

const Gaussian& gaussian_for(ContextState& state, Sigma sigma, Window size) {
  const PlanKey key{static_cast<int>(PlanKind::gaussian), wide_bits_of(sigma.x),
                    wide_bits_of(sigma.y), size.width, size.height};
  const Plan* plan = state.plans().find(key);
  if (plan == nullptr) plan = state.plans().insert(key, std::make_unique<Gaussian>(sigma, size));
  return static_cast<const Gaussian&>(*plan);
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
  const auto blur = [&](const StencilJob& job) {
    if (blur_bytes(state, job, sigma)) return;
    const Gaussian& gaussian = gaussian_for(state, sigma, size);
    const bool centred =
        job.source.type == Type::float32 || std::max(size.width, size.height) > kMostPlainTaps;
    const auto weigh = state.on_gpu() ? weigh_separably_on_gpu : weigh_separably_on_cpu;
    weigh(state, job, {gaussian.across, gaussian.down, centred});
  };
  for_each_job(state, sources, targets, surroundings, std::cref(blur));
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
  run_stencil(state, sources, targets, surroundings, reduce_on_cpu, reduce_on_gpu, Reduction::mean);
}

}  // namespace subtexel
