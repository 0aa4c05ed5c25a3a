#include "call/runs.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "base/checks.hpp"
#include "base/fail.hpp"

namespace subtexel::detail {
namespace {

std::int64_t address_of(const ImageView& view) {
  return reinterpret_cast<std::intptr_t>(view.data());
}

bool continues(Views views, std::size_t first, std::size_t next) {
  const ImageView& head = views[first];
  const ImageView& view = views[next];
  return view.type() == head.type() && view.shape() == head.shape() &&
         view.strides() == head.strides() && view.device() == head.device() &&
         address_of(view) - address_of(views[next - 1]) ==
             address_of(views[first + 1]) - address_of(head);
}

Batch batch_over(Views views) {
  Batch batch = batch_of(views.front());
  batch.images = static_cast<int>(views.size());
  if (views.size() > 1) batch.image_stride = address_of(views[1]) - address_of(views[0]);
  return batch;
}

Extent addresses_of(const ImageView& view) {
  const Extent extent = extent_of(batch_of(view));
  return {address_of(view) + extent.begin, address_of(view) + extent.end};
}

Extent hull_of(Views views) {
  Extent hull{std::numeric_limits<std::int64_t>::max(), 0};
  for (const ImageView& view : views) {
    const Extent range = addresses_of(view);
    hull = {std::min(hull.begin, range.begin), std::max(hull.end, range.end)};
  }
  return hull;
}

}  // namespace

Run run_at(Views sources, Views targets, std::size_t first) {
  constexpr std::size_t kMaxImages = 1 << 24;
  const std::size_t limit = std::min(sources.size(), first + kMaxImages);
  std::size_t end = first + 1;
  while (end < limit && continues(sources, first, end) && continues(targets, first, end)) ++end;
  return {batch_over(sources.subspan(first, end - first)),
          batch_over(targets.subspan(first, end - first))};
}

void check_counts(std::string_view operation, std::size_t inputs, std::size_t outputs) {
  if (inputs == outputs) return;
  reject("{}: {} inputs and {} outputs were given; give one output for each input", operation,
         inputs, outputs);
}

void check_outputs_of_any_type(std::string_view operation, Views sources, Views targets) {
  check_counts(operation, sources.size(), targets.size());
  for (std::size_t index = 0; index < targets.size(); ++index) {
    check_output(operation, targets[index]);
    if (index > 0 && targets[index].data() == targets[index - 1].data()) {
      reject("{}: outputs {} and {} are the same memory; give each image its own", operation,
             index - 1, index);
    }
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

Crossing check_crossing(std::string_view operation, const ContextState& state, Views sources,
                        Views targets) {
  const bool can_cross = state.on_gpu() && !sources.empty();
  const bool up = can_cross && !state.locate(sources.front()).is_cuda();
  const bool down = can_cross && !up && !state.locate(targets.front()).is_cuda();
  check_device(operation, state, "input", sources, up ? Device::cpu() : state.device());
  check_device(operation, state, "output", targets, down ? Device::cpu() : state.device());
  return {up, down};
}

bool may_overlap(Views sources, Views targets) {
  const Extent read = hull_of(sources);
  const Extent written = hull_of(targets);
  if (read.end <= written.begin || written.end <= read.begin) return false;

  // Separately allocated images can alternate in memory, so sweep them in address order.
  std::vector<std::pair<Extent, std::size_t>> ranges;
  for (const ImageView& view : sources) ranges.emplace_back(addresses_of(view), 0);
  for (const ImageView& view : targets) ranges.emplace_back(addresses_of(view), 1);
  std::ranges::sort(ranges, {}, [](const auto& range) { return range.first.begin; });
  std::array<std::int64_t, 2> reached{};
  for (const auto& [range, side] : ranges) {
    if (range.begin < reached[1 - side]) return true;
    reached[side] = std::max(reached[side], range.end);
  }
  return false;
}

}  // namespace subtexel::detail
