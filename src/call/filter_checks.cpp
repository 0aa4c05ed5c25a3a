#include "call/filter_checks.hpp"

#include "base/fail.hpp"
#include "call/checks.hpp"

namespace subtexel::detail {
namespace {

std::string describe(Window size) {
  return size.width == size.height ? fmt::format("{}", size.width)
                                   : fmt::format("({}, {})", size.width, size.height);
}

}  // namespace

void check_filter_views(std::string_view operation, const ContextState& state, Views sources,
                        Views targets) {
  check_outputs_of_any_type(operation, sources, targets);
  for (const ImageView& source : sources) check_type(operation, source.type(), TypeSet::filter);
  check_device(operation, state, "input", sources, state.device());
  check_device(operation, state, "output", targets, state.device());
}

void check_filter(std::string_view operation, const ContextState& state, Views sources,
                  Views targets, const Surroundings& surroundings, TargetType target_type) {
  check_known(surroundings.border, surroundings.alpha);
  check_window(operation, surroundings.size);
  check_filter_views(operation, state, sources, targets);
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const ImageView& source = sources[index];
    const ImageView& target = targets[index];
    if (source.shape() != target.shape()) {
      reject("{}: the input is {} but the output is {}; give them one shape", operation,
             describe(source.shape()), describe(target.shape()));
    }
    check_type(operation, target.type(), TypeSet::filter);
    if (target_type == TargetType::same) check_same_pixels(operation, source, target);
    check_alpha(operation, surroundings.alpha, source.channels());
    check_fill(operation, surroundings.fill, source.type(), source.channels());
  }
}

void check_window(std::string_view operation, Window size, int most) {
  if (std::min(size.width, size.height) >= 1 && std::max(size.width, size.height) <= most) return;
  reject("{}: size={} is out of range; give 1 to {}", operation, describe(size), most);
}

void check_odd_window(std::string_view operation, Window size, int most) {
  check_window(operation, size, most);
  if (size.width % 2 == 1 && size.height % 2 == 1) return;
  reject("{}: size={} has no centre; give odd sides", operation, describe(size));
}

}  // namespace subtexel::detail
