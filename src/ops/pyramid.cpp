#include "subtexel/pyramid.hpp"

#include "base/fail.hpp"
#include "base/option_limits.hpp"
#include "call/checks.hpp"
#include "call/filter_checks.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel {

using namespace detail;

Shape pyramid_shape(Shape source, int level) {
  check_between("pyramid", "levels", level + 1.0, 1, kMaxPyramidLevels);
  check_shape(source);
  return {divide_up(source.width, 1 << level), divide_up(source.height, 1 << level),
          source.channels};
}

void pyramid(Context& context, const ImageView& source, Views levels) {
  pyramid(context, {&source, 1}, levels);
}

void pyramid(Context& context, Views sources, Views levels) {
  ContextState& state = ContextState::of(context);
  const std::size_t count = sources.size();
  if (count == 0 && levels.empty()) return;
  if (count == 0 || levels.empty() || levels.size() % count != 0) {
    reject(
        "pyramid: {} outputs were given for {} images; give each image the same number, 1 or more",
        levels.size(), count);
  }
  for (std::size_t first = 0; first < levels.size(); first += count) {
    check_filter_views("pyramid", state, sources, levels.subspan(first, count));
    for (std::size_t index = 0; index < count; ++index) {
      check_same_pixels("pyramid", sources[index], levels[first + index]);
      check_output_shape("pyramid", levels[first + index],
                         pyramid_shape(sources[index].shape(), static_cast<int>(first / count)));
    }
  }
  check_distinct("pyramid", levels);
  // Later levels are made from level 0, so any of them may overlap a source.
  for_each_run(state, sources, levels.first(count), [&](const Run& run) {
    run_job(state, ConvertJob{run.source, run.target});
  });
  for (std::size_t first = count; first < levels.size(); first += count) {
    filter_images(state, levels.subspan(first - count, count), levels.subspan(first, count),
                  {5, Border::reflect101, 0}, PyramidStep{});
  }
}

}  // namespace subtexel
