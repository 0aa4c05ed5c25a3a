#include "call/checks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/fail.hpp"

namespace subtexel::detail {

void check_output(std::string_view operation, const ImageView& view) {
  if (!view.writable()) reject("{}: the output is read-only; give a writable one", operation);
  // Elements are distinct if each axis steps over everything that the finer axes reach.
  const Strides strides = view.strides();
  std::array<std::pair<std::int64_t, int>, 3> axes{{{std::abs(strides.row), view.height()},
                                                    {std::abs(strides.pixel), view.width()},
                                                    {std::abs(strides.channel), view.channels()}}};
  std::ranges::sort(axes);
  std::int64_t reach = size_of(view.type());
  for (const auto& [stride, length] : axes) {
    if (length > 1 && stride < reach) {
      reject(
          "{}: the output's strides (row {}, pixel {}, channel {} bytes) make its elements "
          "overlap; give each element memory of its own",
          operation, strides.row, strides.pixel, strides.channel);
    }
    reach += stride * (length - 1);
  }
}

void check_counts(std::string_view operation, std::size_t inputs, std::size_t outputs) {
  if (inputs == outputs) return;
  reject("{}: {} inputs and {} outputs were given; give one output for each input", operation,
         inputs, outputs);
}

void check_outputs_of_any_type(std::string_view operation, Views sources, Views targets) {
  check_counts(operation, sources.size(), targets.size());
  for (const ImageView& target : targets) check_output(operation, target);
  check_distinct(operation, targets);
}

void check_distinct(std::string_view operation, Views targets) {
  if (const auto pair = find_shared_byte(targets)) {
    reject("{}: outputs {} and {} are the same memory, wholly or in part; give each image its own",
           operation, pair->first, pair->second);
  }
}

void check_outputs(std::string_view operation, Views sources, Views targets) {
  for (const Views views : {sources, targets}) {
    for (const ImageView& view : views) check_pixel_type(operation, view.type());
  }
  check_outputs_of_any_type(operation, sources, targets);
}

void check_device(std::string_view operation, const ContextState& state, std::string_view role,
                  Views views, Device expected) {
  for (const ImageView& view : views) {
    const Device device = state.locate(view);
    if (device == expected) continue;
    reject(
        "{}: the {} is on {} but this call needs it on {}; use a context for its device, "
        "or move the pixels with copy()",
        operation, role, describe(device), describe(expected));
  }
}

void check_views(std::string_view operation, const ContextState& state, Views sources,
                 Views targets) {
  check_outputs_of_any_type(operation, sources, targets);
  check_device(operation, state, "input", sources, state.device());
  check_device(operation, state, "output", targets, state.device());
}

Crossing check_crossing(std::string_view operation, const ContextState& state, Views sources,
                        Views targets) {
  const bool can_cross = state.on_gpu() && !sources.empty();
  const bool up = can_cross && !state.locate(sources.front()).is_cuda();
  const bool down = can_cross && !up && !state.locate(targets.front()).is_cuda();
  check_device(operation, state, "input", sources, up ? Device::cpu() : state.device());
  check_device(operation, state, "output", targets, down ? Device::cpu() : state.device());
  return {up, down};
}

void check_may_upload(const ContextState& state, std::string_view what) {
  if (!state.queue().capture()) return;
  fail(ErrorCode::device,
       "a CUDA graph cannot take its {} from the host; move that to the GPU before the capture",
       what);
}

void check_alike(std::string_view operation, const ImageView& source, const ImageView& target,
                 std::string_view remedy) {
  if (source.shape() == target.shape() && source.type() == target.type()) return;
  reject("{}: the input is {} {} but the output is {} {}; {}", operation, name_of(source.type()),
         describe(source.shape()), name_of(target.type()), describe(target.shape()), remedy);
}

void check_output_type(std::string_view operation, const ImageView& target, Type type) {
  if (target.type() == type) return;
  fail(ErrorCode::unsupported_type, "{}: the output is {}; give {}", operation,
       name_of(target.type()), name_of(type));
}

void check_output_shape(std::string_view operation, const ImageView& target, Shape shape) {
  if (target.shape() == shape) return;
  reject("{}: the output is {}; give one of {}", operation, describe(target.shape()),
         describe(shape));
}

void check_float_output(std::string_view operation, const ContextState& state,
                        const ImageView& target, Shape shape) {
  check_output(operation, target);
  check_output_type(operation, target, Type::float32);
  check_output_shape(operation, target, shape);
  check_device(operation, state, "output", {&target, 1}, state.device());
}

void check_apart(std::string_view operation, Views sources, Views targets) {
  if (may_overlap(sources, targets))
    reject("{}: the output overlaps an input; give it memory of its own", operation);
}

}  // namespace subtexel::detail
