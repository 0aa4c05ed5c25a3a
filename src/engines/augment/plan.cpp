// Checks a step, chooses its kernel, and computes the tables and constants that the kernel needs.
#include <fmt/ranges.h>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/fill.hpp"
#include "engines/augment/kernels.hpp"

namespace subtexel::detail {
namespace augmenting {
namespace {

bool only_scales(const Step& step) {
  return step.coefficients[1] == 0 && step.coefficients[3] == 0;
}

// Appends the nearest source index for each output along one axis. The position is accumulated and
// not multiplied, as in Pillow, because the rounding errors of the additions decide ties.
void append_indices(double step, double offset, int outputs, int size, std::vector<int>& indices) {
  double position = offset + step * 0.5;
  for (int output = 0; output < outputs; ++output, position += step)
    indices.push_back(position >= 0 && position < size ? static_cast<int>(position) : -1);
}

void check_affine(const Step& step, Shape target) {
  const auto& m = step.coefficients;
  if (step.filter != Filter::nearest && step.filter != Filter::linear &&
      step.filter != Filter::cubic) {
    reject("affine has no filter '{}'; use nearest, linear or cubic", name_of(step.filter));
  }
  check_fill("affine", step.fill, Type::uint8, target.channels);
  // Beyond the range of 16.16 fixed point, Pillow's nearest filter accumulates positions along each
  // row. That cannot be done in parallel, so such transforms are refused.
  const double most = step.filter == Filter::nearest && !only_scales(step) ? 32768 : 1e18;
  for (const int x : {0, target.width}) {
    for (const int y : {0, target.height}) {
      if (std::abs(x * m[0] + y * m[1] + m[2]) < most &&
          std::abs(x * m[3] + y * m[4] + m[5]) < most) {
        continue;
      }
      reject("affine ({}) takes the corner ({}, {}) past {}; give coefficients that stay within it",
             fmt::join(m, ", "), x, y, most);
    }
  }
}

int level_of(const Step& step, int level) {
  if (step.kind == StepKind::brightness) return blend(0, level, static_cast<float>(step.amount));
  if (step.kind == StepKind::gamma)
    return static_cast<int>((255 + 1 - 1e-3) * std::pow(level / 255.0, step.amount));
  if (step.kind == StepKind::posterize) return level & 0xFF00 >> static_cast<int>(step.amount);
  return step.kind == StepKind::solarize && level < step.amount ? level : 255 - level;
}

}  // namespace

Table table_of(const Step& step) {
  Table table;
  for (std::size_t level = 0; level < table.size(); ++level)
    table[level] = static_cast<std::uint8_t>(level_of(step, static_cast<int>(level)));
  return table;
}

Affine::Affine(const StepEntry& entry, std::vector<int>& indices)
    : method(Method::stepped), steps{}, first_index(static_cast<int>(indices.size())), fill{} {
  const Step& step = *entry.step;
  const double* m = std::ranges::copy(step.coefficients, coefficients).out - 6;
  for (int c = 0; c < entry.target.channels; ++c)
    fill[c] = static_cast<int>(element_bits(Type::uint8, fill_value(step.fill, c)));
  if (step.filter != Filter::nearest) {
    method = step.filter == Filter::linear ? Method::linear : Method::cubic;
  } else if (only_scales(step)) {
    method = Method::indexed;
    append_indices(m[0], m[2], entry.target.width, entry.source.width, indices);
    append_indices(m[4], m[5], entry.target.height, entry.source.height, indices);
  } else {
    for (int i = 0; i < 6; ++i) {
      const double value = i % 3 == 2 ? m[i] + m[i - 2] * 0.5 + m[i - 1] * 0.5 : m[i];
      steps[i] = static_cast<std::uint32_t>(std::int64_t(std::floor(value * 65536 + 0.5)));
    }
  }
}

// Finds the fractional radius at which three box passes have the Gaussian's variance (the extended
// box filter of Gwosdek and others, 2011).
BoxPass::BoxPass(const StepEntry& entry) : is_vertical(entry.pass >= kBlurPasses / 2) {
  const auto sigma = static_cast<float>(entry.step->amount);
  const float variance = sigma * sigma / 3;
  const auto length = static_cast<float>(std::sqrt(12.0 * variance + 1));
  const auto whole = static_cast<float>(std::floor((length - 1.0) / 2));
  const float reach = whole + (2 * whole + 1) * (whole * (whole + 1) - 3 * variance) /
                                  (6 * (variance - (whole + 1) * (whole + 1)));
  radius = static_cast<int>(reach);
  inner_weight = static_cast<std::uint32_t>(0x1p24F / (2 * reach + 1));
  end_weight = ((1U << 24) - static_cast<std::uint32_t>(2 * radius + 1) * inner_weight) / 2;
}

}  // namespace augmenting

StepKernel kernel_for(StepKind kind) {
  using enum StepKind;
  switch (kind) {
    case brightness:
    case gamma:
    case posterize:
    case solarize:
    case invert: return StepKernel::levels;
    case contrast:
    case autocontrast:
    case equalize: return StepKernel::counted_levels;
    case saturation:
    case hue:
    case gray: return StepKernel::colours;
    case sharpness: return StepKernel::sharpen;
    case affine: return StepKernel::affine;
    case pillow_blur: return StepKernel::box;
  }
  ruled_out();
}

void check_step(const Step& step, Shape target) {
  check_known(step.kind);
  const auto allow = [&](double least, double most) {
    if (step.amount >= least && step.amount <= most) return;
    reject("{} has the amount {}; give {} to {}", name_of(step.kind), step.amount, least, most);
  };
  constexpr double kMostAmount = 1e6;
  if (step.kind == StepKind::affine) return augmenting::check_affine(step, target);
  if (step.kind == StepKind::hue) return allow(-0.5, 0.5);
  if (step.kind == StepKind::solarize) return allow(-kMostAmount, kMostAmount);
  if (step.kind == StepKind::pillow_blur) return allow(0, 1000);
  if (step.kind != StepKind::posterize) return allow(0, kMostAmount);
  allow(0, 8);
  if (step.amount != std::floor(step.amount))
    reject("posterize has the amount {}; give a whole number of bits", step.amount);
}

void run_job(ContextState& state, const AugmentJob& job) {
  using namespace augmenting;
  if (!state.on_gpu()) return augment_on_cpu(state, job);
  if (job.kernel == StepKernel::sharpen) return sharpen_on_gpu(state, job);
  if (job.kernel == StepKernel::affine) return transform_on_gpu(state, job);
  (job.kernel == StepKernel::box ? blur_on_gpu : change_pixels_on_gpu)(state, job);
}

}  // namespace subtexel::detail
