// Which kernel a resize gets, read from its plan without any pixels.
#include "cpp/conformance.hpp"
#include "engines/separable/plans.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {
namespace {

using detail::Axis;
using detail::Recipe;
using testing::StartsWith;
using enum Type;

Recipe recipe(Type type, Shape source, Shape target, const ResizeOptions& options) {
  const auto axis = [](int from, int to) { return Axis{from, 0, double(from), to, 0, to}; };
  return detail::recipe_for({{0, 0, source.width, source.height},
                             {0, 0, target.width, target.height},
                             axis(source.width, target.width),
                             axis(source.height, target.height)},
                            type, source.channels, options);
}

CONFORMANCE_SUITE(Plans);

TEST_P(Plans, FollowTheTypeAndTheRatio) {
  const auto plan = [&](Type type, Shape target, const ResizeOptions& options) {
    const Recipe work = recipe(type, {1920, 1080, 4}, target, options);
    if (!backend().is_gpu()) return detail::plan_for_cpu(work)->describe();
    gpu::Queue& queue = detail::ContextState::of(backend().context()).queue();
    const detail::Batch source = detail::packed_like(
        {.type = type, .element_size = size_of(type), .width = 1920, .height = 1080, .channels = 4},
        nullptr);
    const detail::RoutedRecipe image{work, {{source}, {0, 0, 1920, 1080}, source}};
    const detail::Layout layout = detail::layout_of(detail::ResizeJob::plain({&image, 1}), image);
    return detail::plan_for_gpu(queue, work, layout)->describe();
  };
  const auto names = [&](const std::string& on_cpu, const std::string& on_gpu) {
    return StartsWith(backend().is_gpu() ? "gpu resize: " + on_gpu : "cpu resize: " + on_cpu);
  };
  EXPECT_THAT(plan(uint8, {640, 360}, {.filter = Filter::lanczos}),
              names("fixed point", "tensor cores"));
  EXPECT_THAT(plan(uint8, {64, 36}, {.antialias = false}), names("fixed point", "fixed point"));
  EXPECT_THAT(plan(uint8, {640, 360}, {.filter = Filter::linear, .antialias = false}),
              names("fixed point", "pairs of taps"));
  EXPECT_THAT(plan(uint8, {640, 360}, {.filter = Filter::nearest}), names("nearest", "nearest"));
  EXPECT_THAT(plan(uint16, {640, 360}, {}), names("floating point", "floating point"));
  EXPECT_THAT(plan(uint8, {640, 360}, {.linear_light = true}),
              names("floating point", "floating point"));
}

}  // namespace
}  // namespace subtexel::harness
