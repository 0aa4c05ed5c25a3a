#include "engines/stereo/checks.hpp"

#include "base/checks.hpp"
#include "base/fail.hpp"

namespace subtexel::detail {

void check_between(std::string_view operation, std::string_view argument, double value, int least,
                   int most) {
  if (value >= least && value <= most) return;
  reject("{}: {}={} is out of range; give {} to {}", operation, argument, value, least, most);
}

void check_odd_window(std::string_view operation, int window, int most) {
  if (window >= 1 && window <= most && window % 2 == 1) return;
  reject("{}: window={} is not supported; give an odd side from 1 to {}", operation, window, most);
}

void check_pair(std::string_view operation, const ContextState& state, const ImageView& left,
                const ImageView& right) {
  check_pixel_type(operation, left.type());
  if (left.shape() != right.shape()) {
    reject("{}: the left image is {} but the right is {}; give a rectified pair of one size",
           operation, describe(left.shape()), describe(right.shape()));
  }
  if (left.type() != right.type()) {
    fail(ErrorCode::unsupported_type, "{}: the left image is {} but the right is {}; convert one",
         operation, name_of(left.type()), name_of(right.type()));
  }
  check_device(operation, state, "left image", {&left, 1}, state.device());
  check_device(operation, state, "right image", {&right, 1}, state.device());
}

void check_float_output(std::string_view operation, const ContextState& state,
                        const ImageView& target, Shape shape) {
  check_output(operation, target);
  if (target.type() != Type::float32) {
    fail(ErrorCode::unsupported_type, "{}: the output is {}; give float32", operation,
         name_of(target.type()));
  }
  if (target.shape() != shape) {
    reject("{}: the output is {}; give one of {}", operation, describe(target.shape()),
           describe(shape));
  }
  check_device(operation, state, "output", {&target, 1}, state.device());
}

void check_apart(std::string_view operation, Views sources, Views targets) {
  if (may_overlap(sources, targets))
    reject("{}: the output overlaps an input; give it memory of its own", operation);
}

}  // namespace subtexel::detail
