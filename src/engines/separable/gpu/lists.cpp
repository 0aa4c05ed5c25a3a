// A list of any geometries on the GPU. It gets tables of its own for one call, and a launch for
// each method.
#include <algorithm>
#include <map>
#include <optional>

#include "engines/separable/exact_weights.hpp"
#include "engines/separable/gpu/general_plan.hpp"
#include "engines/separable/plans.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace {

using namespace general;

/// Pillow's polynomial weights come out the same on the device; a sine would not.
bool device_can_weigh(const Recipe& recipe) {
  return recipe.method == Method::fixed_point && recipe.antialias && recipe.match != Match::torch &&
         (recipe.filter == Filter::box || recipe.filter == Filter::linear ||
          recipe.filter == Filter::cubic);
}

/// Tables that the device will build, one after the other.
class Orders {
 public:
  AxisPlace add(const Recipe& recipe, const Axis& axis) {
    const Convolution convolution = convolution_of(axis, shape_of(recipe.filter), true);
    const std::int64_t weights = bytes_ + std::int64_t{axis.size} * int{sizeof(Interval)};
    orders_.push_back({convolution, axis.offset, {bytes_, weights, axis.size, kPillowPrecision}});
    bytes_ = round_up(weights + std::int64_t{axis.size} * convolution.max_taps() * 4, kGranule);
    return orders_.back().place;
  }

  [[nodiscard]] const std::vector<AxisOrder>& all() const { return orders_; }
  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }

 private:
  static constexpr int kGranule = 128;

  std::vector<AxisOrder> orders_;
  std::int64_t bytes_ = 0;
};

/// Tables from the host. Equal axes share one.
class StagedAxes {
 public:
  explicit StagedAxes(PackedArrays& table) : table_(table) {}

  AxisPlace add(const Recipe& recipe, const Axis& axis) {
    const std::array key{axis.source_size,
                         axis.scaled_size,
                         axis.offset,
                         axis.size,
                         int{&axis == &recipe.x},
                         int{recipe.antialias},
                         int{opencv_averages(recipe)}};
    const auto [entry, is_new] = places_.try_emplace(key);
    if (is_new) entry->second = stage_axis(table_, recipe, axis);
    return entry->second;
  }

 private:
  PackedArrays& table_;
  std::map<std::array<int, 7>, AxisPlace> places_;
};

void resize_by_method(ContextState& state, const ResizeJob& job, Method method) {
  ParameterBuffer buffer(state);
  Orders orders;
  StagedAxes staged(buffer);
  const bool ordered = std::ranges::all_of(job.images, device_can_weigh, &RoutedRecipe::recipe);
  std::vector<Entry> list;
  list.reserve(job.images.size());
  Shape size{0, 0};
  Params params{};
  const Recipe* typical = nullptr;
  for (const RoutedRecipe& image : job.images) {
    const Recipe& recipe = image.recipe;
    if (recipe.method != method) continue;
    const auto place = [&](const Axis& axis) {
      return ordered ? orders.add(recipe, axis) : staged.add(recipe, axis);
    };
    list.push_back({image.route, place(recipe.x), place(recipe.y)});
    size = {std::max(size.width, recipe.x.size), std::max(size.height, recipe.y.size)};
    params.source_kind = std::max(params.source_kind, source_kind_of(image.route, job.load));
    if (typical == nullptr) typical = &recipe;
  }
  if (typical == nullptr) return;
  const Slot<AxisOrder> orders_slot = buffer.add(orders.all());
  params.images = buffer.upload_with_list<Entry>(list);
  params.tables = buffer.data();
  params.load = job.load;
  params.store = job.store;
  params.items = std::ssize(list);
  choose_tiles(*typical, size, params);
  std::optional<Scratch> built;
  if (ordered) {
    std::byte* tables = built.emplace(state, orders.bytes()).data();
    launch_weights(state.queue(), typical->filter, buffer[orders_slot], std::ssize(orders.all()),
                   std::max(size.width, size.height), tables);
    params.tables = tables;
  }
  launch_method(state.queue(), method, params);
}

}  // namespace

// OpenCV's `area` is one method for the images that it shrinks, and another for the rest.
void resize_mixed_list(ContextState& state, const ResizeJob& job) {
  const Method first = job.images.front().recipe.method;
  resize_by_method(state, job, first);
  const auto other = std::ranges::find_if(
      job.images, [first](const RoutedRecipe& image) { return image.recipe.method != first; });
  if (other != job.images.end()) resize_by_method(state, job, other->recipe.method);
}

}  // namespace subtexel::detail
