#include "subtexel/rank.hpp"

#include "base/fail.hpp"
#include "base/option_limits.hpp"
#include "call/filter_checks.hpp"
#include "call/holes.hpp"

namespace subtexel {

using namespace detail;

namespace {

void check_footprint(std::string_view operation, std::span<const std::uint8_t> cells, Window size) {
  if (std::max(size.width, size.height) > kMaxFootprintSide) {
    reject("{}: the footprint is {}x{}; give sides of at most {}", operation, size.width,
           size.height, kMaxFootprintSide);
  }
  if (std::ssize(cells) != std::int64_t{size.width} * size.height) {
    reject("{}: the footprint has {} cells for a window of {}x{}; give one for each pixel",
           operation, cells.size(), size.width, size.height);
  }
  if (std::ranges::count(cells, 0) == std::ssize(cells))
    reject("{}: the footprint is all zero; set at least one cell", operation);
}

void find_extremes(std::string_view operation, Reduction reduction, Context& context, Views sources,
                   Window size, Views targets, const RankOptions& options) {
  ContextState& state = ContextState::of(context);
  if (options.invalid)
    reject("{}: invalid={} is for median() alone; leave it out", operation, *options.invalid);
  const std::span cells = options.footprint;
  if (!cells.empty()) check_footprint(operation, cells, size);
  const Surroundings surroundings{size, options.border, options.fill};
  check_filter(operation, state, sources, targets, surroundings, TargetType::same);
  if (std::ranges::count(cells, 0) == 0)
    return filter_images(state, sources, targets, surroundings, reduction);
  filter_images(state, sources, targets, surroundings, FootprintExtreme{cells, reduction});
}

}  // namespace

void median(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options) {
  median(context, {&source, 1}, size, {&target, 1}, options);
}

void median(Context& context, Views sources, Window size, Views targets,
            const RankOptions& options) {
  ContextState& state = ContextState::of(context);
  check_odd_window("median", size, kMaxMedianSide);
  if (!options.footprint.empty())
    reject("median: a footprint is for erode() and dilate(); leave it out");
  const Fill fill = fill_with_holes("median", sources, options.invalid, options.fill);
  const Surroundings surroundings{size, options.border, fill};
  check_filter("median", state, sources, targets, surroundings, TargetType::same);
  if (!options.invalid) return filter_images(state, sources, targets, surroundings, Median{});
  for_each_run(state, sources, targets, [&](const Run& run) {
    const ValidMedian filter{Hole(*options.invalid, run.source.type)};
    filter_run(state, run, surroundings,
               [&](const StencilJob& job) { run_job(state, job, filter); });
  });
}

void erode(Context& context, const ImageView& source, Window size, const ImageView& target,
           const RankOptions& options) {
  erode(context, {&source, 1}, size, {&target, 1}, options);
}

void erode(Context& context, Views sources, Window size, Views targets,
           const RankOptions& options) {
  find_extremes("erode", Reduction::least, context, sources, size, targets, options);
}

void dilate(Context& context, const ImageView& source, Window size, const ImageView& target,
            const RankOptions& options) {
  dilate(context, {&source, 1}, size, {&target, 1}, options);
}

void dilate(Context& context, Views sources, Window size, Views targets,
            const RankOptions& options) {
  find_extremes("dilate", Reduction::greatest, context, sources, size, targets, options);
}

}  // namespace subtexel
