#include "subtexel/integral.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/filter_checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void check_sums(const ImageView& source, const ImageView& target) {
  const Shape shape{source.width() + 1, source.height() + 1, source.channels()};
  check_output_shape("integral", target, shape);
  const Type type = target.type();
  const bool of_integers = traits_of(source.type()).is_integer;
  if (traits_of(type).is_in(TypeSet::sum) && (of_integers || !traits_of(type).is_integer)) return;
  fail(ErrorCode::unsupported_type, "integral: {} cannot hold sums of {}; use {}float32 or float64",
       name_of(type), name_of(source.type()), of_integers ? "int32, int64, " : "");
}

}  // namespace

Type integral_type(Type source) {
  return traits_of(source).is_integer ? Type::int64 : Type::float64;
}

void integral(Context& context, const ImageView& source, const ImageView& target) {
  integral(context, {&source, 1}, {&target, 1});
}

void integral(Context& context, Views sources, Views targets) {
  ContextState& state = ContextState::of(context);
  check_filter_views("integral", state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_sums(sources[index], targets[index]);
  filter_images(state, sources, targets, {1, Border::constant, 0}, Integral{});
}

}  // namespace subtexel
