#include "subtexel/sobel.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/filter_checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void check_size(int size) {
  if (!is_small_side(size)) reject("sobel: size={} is not supported; give 3, 5 or 7", size);
}

}  // namespace

Type sobel_type(Type source, int size) {
  check_size(size);
  return source == Type::uint8 && size <= 5 ? Type::int16 : Type::float32;
}

void sobel(Context& context, const ImageView& source, const ImageView& target,
           const SobelOptions& options) {
  sobel(context, {&source, 1}, {&target, 1}, options);
}

void sobel(Context& context, Views sources, Views targets, const SobelOptions& options) {
  ContextState& state = ContextState::of(context);
  check_known(options.output);
  check_size(options.size);
  const Surroundings surroundings{options.size, options.border, options.fill};
  check_filter("sobel", state, sources, targets, surroundings, TargetType::any);
  filter_images(state, sources, targets, surroundings, options.output);
}

}  // namespace subtexel
