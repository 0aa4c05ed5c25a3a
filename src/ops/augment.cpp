#include "subtexel/augment.hpp"

#include "base/fail.hpp"
#include "call/augmenting.hpp"
#include "call/checks.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_pair(const ImageView& source, const ImageView& target) {
  constexpr std::int64_t kMostPixels = std::int64_t{1} << 31;
  if (source.type() != Type::uint8) {
    fail(ErrorCode::unsupported_type, "augment: the image is {}; convert it to uint8",
         name_of(source.type()));
  }
  if (source.channels() != 1 && source.channels() != 3)
    reject("augment: the image is {}; convert it to grey or RGB", describe(source.shape()));
  if (std::int64_t{source.width()} * source.height() > kMostPixels) {
    reject("augment: the image is {}; give at most {} pixels", describe(source.shape()),
           kMostPixels);
  }
  check_alike("augment", source, target);
}

}  // namespace
}  // namespace detail

void augment(Context& context, const ImageView& source, const ImageView& target,
             std::span<const Step> steps) {
  const std::vector<Step> list(steps.begin(), steps.end());
  augment(context, std::span(&source, 1), std::span(&target, 1), std::span(&list, 1));
}

void augment(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, std::span<const std::vector<Step>> steps) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_views("augment", state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_pair(sources[index], targets[index]);
  augment_images(state, sources, targets, steps);
}

}  // namespace subtexel
