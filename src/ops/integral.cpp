// The public integral().
#include "subtexel/integral.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/filter_checks.hpp"

namespace subtexel {

using namespace detail;

namespace {

void check_sums(const ImageView& source, const ImageView& target) {
  const Shape shape{source.width() + 1, source.height() + 1, source.channels()};
  if (target.shape() != shape) {
    reject("integral: the output is {}; give one of {}", describe(target.shape()), describe(shape));
  }
  const Type type = target.type();
  const bool of_integers = integral_type(source.type()) == Type::int64;
  if (type == Type::float32 || type == Type::float64) return;
  if (of_integers && (type == Type::int32 || type == Type::int64)) return;
  fail(ErrorCode::unsupported_type, "integral: {} cannot hold sums of {}; use {}float32 or float64",
       name_of(type), name_of(source.type()), of_integers ? "int32, int64, " : "");
}

}  // namespace

Type integral_type(Type source) {
  const bool is_float =
      source == Type::float16 || source == Type::float32 || source == Type::float64;
  return is_float ? Type::float64 : Type::int64;
}

void integral(Context& context, const ImageView& source, const ImageView& target) {
  integral(context, {&source, 1}, {&target, 1});
}

void integral(Context& context, Views sources, Views targets) {
  ContextState& state = ContextState::of(context);
  check_filter_views("integral", state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index)
    check_sums(sources[index], targets[index]);
  run_stencil(state, sources, targets, {1, Border::constant, 0}, integral_on_cpu, integral_on_gpu);
}

}  // namespace subtexel
