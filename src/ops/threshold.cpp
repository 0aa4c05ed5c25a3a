#include "subtexel/threshold.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "call/channels.hpp"
#include "call/checks.hpp"
#include "call/filter_checks.hpp"
#include "call/groups.hpp"
#include "call/packed_rows.hpp"
#include "engines/histogram/job.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_masks(std::string_view operation, const ContextState& state, Views sources,
                 Views targets) {
  for (const ImageView& target : targets) check_output_type(operation, target, Type::uint8);
  check_filter(operation, state, sources, targets, {1, Border::replicate, 0}, TargetType::any);
}

/// Calls operation(job) for each job of packed rows.
void for_each_job(ContextState& state, Views sources, Views targets, Window size,
                  const StencilKernel& operation) {
  for_each_run(state, sources, targets, [&](const Run& run) {
    filter_run(state, run, {size, Border::replicate, 0}, operation);
  });
}

void split_by_otsu(ContextState& state, const Run& planes, bool invert) {
  if (planes.source.type != Type::uint8 && planes.source.type != Type::uint16) {
    const Temporary levels(state, with_type(planes.source, Type::uint16));
    run_job(state, FiniteRangeJob{planes.source, levels.batch()});
    return split_by_otsu(state, {levels.batch(), planes.target}, invert);
  }
  const Scratch memory(state, static_cast<std::size_t>(planes.source.count()) * sizeof(float));
  auto* levels = reinterpret_cast<float*>(memory.data());
  with_packed_rows(state, planes, [&](const Run& packed) {
    run_job(state, OtsuJob{packed.source, levels});
    run_job(state, ThresholdJob{packed.source, packed.target, invert, 0, levels});
  });
}

}  // namespace
}  // namespace detail

using namespace detail;

void threshold(Context& context, const ImageView& source, double level, const ImageView& target,
               const ThresholdOptions& options) {
  threshold(context, {&source, 1}, level, {&target, 1}, options);
}

void threshold(Context& context, Views sources, double level, Views targets,
               const ThresholdOptions& options) {
  ContextState& state = ContextState::of(context);
  if (std::isnan(level)) reject("threshold: nothing is above level=nan; give a number");
  check_masks("threshold", state, sources, targets);
  for_each_job(state, sources, targets, 1, [&](const StencilJob& job) {
    const double own = traits_of(job.source.type).is_integer ? std::floor(level) : level;
    run_job(state, ThresholdJob{job.source, job.target, options.invert, static_cast<float>(own)});
  });
}

void threshold_otsu(Context& context, const ImageView& source, const ImageView& target,
                    const ThresholdOptions& options) {
  threshold_otsu(context, {&source, 1}, {&target, 1}, options);
}

void threshold_otsu(Context& context, Views sources, Views targets,
                    const ThresholdOptions& options) {
  ContextState& state = ContextState::of(context);
  check_masks("threshold", state, sources, targets);
  for (const ImageView& source : sources) check_countable("threshold", source);
  for_each_run(state, sources, targets, [&](const Run& run) {
    const std::int64_t count_bytes = run.source.type == Type::uint8 ? 4 << 8 : 4 << 16;
    for_each_group(state, run, count_bytes * run.source.channels, [&](const Run& part) {
      split_by_otsu(state, split_channels(part), options.invert);
    });
  });
}

void threshold_adaptive(Context& context, const ImageView& source, Window size, double offset,
                        const ImageView& target, const ThresholdOptions& options) {
  threshold_adaptive(context, {&source, 1}, size, offset, {&target, 1}, options);
}

void threshold_adaptive(Context& context, Views sources, Window size, double offset, Views targets,
                        const ThresholdOptions& options) {
  constexpr std::string_view kName = "threshold_adaptive";
  ContextState& state = ContextState::of(context);
  check_odd_window(kName, size);
  if (!std::isfinite(offset))
    reject("{}: offset={} is out of range; give a finite number", kName, offset);
  check_masks(kName, state, sources, targets);
  for_each_job(state, sources, targets, size, [&](const StencilJob& job) {
    const Temporary means(state, job.source);
    run_job(state, StencilJob{job.source, means.batch(), size, job.border, {}}, Reduction::mean);
    // For integers, OpenCV rounds the offset up, but down for an inverted mask.
    const double whole = options.invert ? std::floor(offset) : std::ceil(offset);
    const auto level = static_cast<float>(traits_of(job.source.type).is_integer ? -whole : -offset);
    run_job(state,
            ThresholdJob{job.source, job.target, options.invert, level, nullptr, means.batch()});
  });
}

}  // namespace subtexel
