#include "subtexel/rank.hpp"

#include "call/filter_checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void find_extremes(std::string_view operation, Reduction reduction, Context& context, Views sources,
                   Window size, Views targets, const RankOptions& options) {
  ContextState& state = ContextState::of(context);
  const Surroundings surroundings{size, options.border, options.fill};
  check_filter(operation, state, sources, targets, surroundings, TargetType::same);
  filter_images(state, sources, targets, surroundings, reduction);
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
  const Surroundings surroundings{size, options.border, options.fill};
  check_filter("median", state, sources, targets, surroundings, TargetType::same);
  filter_images(state, sources, targets, surroundings, Median{});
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
