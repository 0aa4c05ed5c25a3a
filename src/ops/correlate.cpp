#include "subtexel/correlate.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "call/filter_checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void check_finite(std::string_view subject, std::span<const float> weights) {
  const auto wrong = std::ranges::find_if(weights, [](float it) { return !std::isfinite(it); });
  if (wrong != weights.end()) reject("{} holds {}; give finite weights", subject, *wrong);
}

int checked_length(std::string_view subject, std::span<const float> weights) {
  if (weights.empty() || weights.size() > kMaxWindowSide)
    reject("{} has {} weights; give 1 to {}", subject, weights.size(), kMaxWindowSide);
  check_finite(subject, weights);
  return static_cast<int>(weights.size());
}

}  // namespace

void correlate(Context& context, const ImageView& source, std::span<const float> kernel,
               Window size, const ImageView& target, const CorrelateOptions& options) {
  correlate(context, {&source, 1}, kernel, size, {&target, 1}, options);
}

void correlate(Context& context, Views sources, std::span<const float> kernel, Window size,
               Views targets, const CorrelateOptions& options) {
  ContextState& state = ContextState::of(context);
  const Surroundings surroundings{size, options.border, options.fill};
  check_filter("correlate", state, sources, targets, surroundings, TargetType::any);
  if (std::ssize(kernel) != std::int64_t{size.width} * size.height) {
    reject("correlate: kernel has {} weights for a size of {}x{}; give one for each pixel",
           kernel.size(), size.width, size.height);
  }
  check_finite("correlate: kernel", kernel);
  filter_images(state, sources, targets, surroundings, WindowWeights{kernel});
}

void correlate_separable(Context& context, const ImageView& source, std::span<const float> kernel_x,
                         std::span<const float> kernel_y, const ImageView& target,
                         const CorrelateOptions& options) {
  correlate_separable(context, {&source, 1}, kernel_x, kernel_y, {&target, 1}, options);
}

void correlate_separable(Context& context, Views sources, std::span<const float> kernel_x,
                         std::span<const float> kernel_y, Views targets,
                         const CorrelateOptions& options) {
  ContextState& state = ContextState::of(context);
  const Window size{checked_length("correlate_separable: kernel_x", kernel_x),
                    checked_length("correlate_separable: kernel_y", kernel_y)};
  const Surroundings surroundings{size, options.border, options.fill};
  check_filter("correlate_separable", state, sources, targets, surroundings, TargetType::any);
  filter_images(state, sources, targets, surroundings, SeparableWeights{kernel_x, kernel_y, false});
}

}  // namespace subtexel
