// A resize with other ends on the GPU. Images of one geometry use a cached plan. Any other list
// gets tables of its own for one call, and a launch for each method.
#include <algorithm>
#include <map>
#include <optional>

#include "engines/separable/exact_weights.hpp"
#include "engines/separable/gpu/general_plan.hpp"
#include "engines/separable/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

using namespace general;
using Images = std::span<const RoutedRecipe>;

/// After the last launch that reads a table which serves one call.
void retire(gpu::Queue& queue, gpu::Table& table) {
  queue.capturing() ? table.keep_forever() : queue.mark_tables_used();
}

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
    const std::int64_t weights = bytes_ + std::int64_t{axis.size} * int{sizeof(Window)};
    orders_.push_back({convolution, axis.offset, {bytes_, weights, axis.size, kPillowPrecision}});
    bytes_ = round_up(weights + std::int64_t{axis.size} * convolution.max_taps() * 4, kGranule);
    return orders_.back().place;
  }

  [[nodiscard]] const std::vector<AxisOrder>& all() const { return orders_; }
  [[nodiscard]] Batch room() const {
    return {.width = kGranule, .height = static_cast<int>(bytes_ / kGranule)};
  }

 private:
  static constexpr int kGranule = 128;

  std::vector<AxisOrder> orders_;
  std::int64_t bytes_ = 0;
};

/// Tables from the host. Equal axes share one.
class StagedAxes {
 public:
  explicit StagedAxes(gpu::Table& table) : table_(table) {}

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
  gpu::Table& table_;
  std::map<std::array<int, 7>, AxisPlace> places_;
};

void run_list(ContextState& state, Images images, Method method, const Ends& ends) {
  gpu::Queue& queue = state.queue();
  gpu::Table table(queue);
  Orders orders;
  StagedAxes staged(table);
  const bool ordered = std::ranges::all_of(images, device_can_weigh, &RoutedRecipe::recipe);
  std::vector<general::Image> list;
  list.reserve(images.size());
  Shape size{0, 0};
  bool padded = false;
  Params params{};
  const Recipe* typical = nullptr;
  for (const RoutedRecipe& image : images) {
    const Recipe& recipe = image.recipe;
    if (recipe.method != method) continue;
    const auto place = [&](const Axis& axis) {
      return ordered ? orders.add(recipe, axis) : staged.add(recipe, axis);
    };
    list.push_back({image.route, place(recipe.x), place(recipe.y)});
    size = {std::max(size.width, recipe.x.size), std::max(size.height, recipe.y.size)};
    params.reading = std::max(params.reading, reading_for(image.route, ends));
    padded |= image.route.has_padding();
    if (typical == nullptr) typical = &recipe;
  }
  if (typical == nullptr) return;
  const auto list_slot = table.add(list);
  const auto orders_slot = table.add(orders.all());
  table.upload();
  params.all = list.front();
  params.list = table[list_slot];
  params.tables = table.data();
  params.ends = ends;
  params.items = std::ssize(list);
  choose_tiles(*typical, size, params);
  std::optional<Temporary> built;
  if (ordered) {
    auto* tables = reinterpret_cast<std::byte*>(built.emplace(state, orders.room()).batch().data);
    launch_weights(queue, typical->filter, table[orders_slot], std::ssize(orders.all()),
                   std::max(size.width, size.height), tables);
    params.tables = tables;
  }
  state.last_kernel = launch_method(queue, method, params);
  if (padded) launch_padding(queue, params);
  retire(queue, table);
}

/// What the tensor-core kernel reads of a route, if it can.
std::optional<Batch> rows_of_bytes(const RoutedRecipe& image, const Ends& ends) {
  const Batch input = image.route.input();
  if (image.recipe.method != Method::fixed_point || !ends.only_picks(image.route.source) ||
      input.channels < ends.decoding.channels) {
    return std::nullopt;
  }
  const Batch rows = is_planar(input) ? split_channels(input) : input;
  return rows.packed_rows() ? std::optional(rows) : std::nullopt;
}

/// Whether the images differ only in their addresses and flips.
bool have_one_geometry(Images images) {
  const auto geometry = [](const RoutedRecipe& image) {
    std::pair batches(image.route.input(), image.route.frame);
    batches.first.data = batches.second.data = nullptr;
    return std::tuple(image.recipe, batches, image.route.is_transposed, image.route.has_padding());
  };
  return std::ranges::all_of(images, [&, first = geometry(images.front())](const auto& image) {
    return geometry(image) == first;
  });
}

/// A list of one geometry, on the tensor cores. False if they cannot take it.
bool run_scattered(ContextState& state, Images images, const Ends& ends) {
  const RoutedRecipe& first = images.front();
  const std::optional<Batch> rows = rows_of_bytes(first, ends);
  if (!rows || first.route.has_padding() || first.route.is_transposed || !have_one_geometry(images))
    return false;
  const Layout layout{Type::uint8, rows->channels, true, rows->count() * std::ssize(images)};
  const PlanInUse<RoutedPlan> plan = routed_plan(state, first.recipe, layout);
  if (!plan->takes_scattered()) return false;
  std::vector<ScatteredImage> list;
  bool aligned = true;
  for (const RoutedRecipe& image : images) {
    const Batch output = image.route.output();
    list.push_back({image.route.input().data, output.data, output.pixel_stride});
    aligned &= reinterpret_cast<std::intptr_t>(list.back().source) % gpu::kChunkBytes == 0;
  }
  gpu::Table table(state.queue());
  const auto slot = table.add(list);
  table.upload();
  const ScatteredImages scattered{table[slot], static_cast<int>(list.size()), aligned};
  state.last_kernel = plan->run_route(state.queue(), first.route, ends, &scattered);
  retire(state.queue(), table);
  plan.finish();
  return true;
}

void run_batch(ContextState& state, const RoutedRecipe& image, const Ends& ends) {
  const std::optional<Batch> rows = rows_of_bytes(image, ends);
  const Layout layout = rows ? Layout{Type::uint8, rows->channels, true, rows->count()} : Layout{};
  if (image.route.has_padding()) {
    Params params{};
    params.all.route = image.route;
    params.ends = ends;
    params.items = image.route.frame.images;
    launch_padding(state.queue(), params);
  }
  const PlanInUse<RoutedPlan> plan = routed_plan(state, image.recipe, layout);
  state.last_kernel = plan->run_route(state.queue(), image.route, ends, nullptr);
  plan.finish();
}

}  // namespace

void resize_routes_on_gpu(ContextState& state, Images images, const Ends& ends) {
  if (images.size() == 1) return run_batch(state, images.front(), ends);
  if (run_scattered(state, images, ends)) return;
  // OpenCV's `area` is one method for the images that it shrinks, and another for the rest.
  const Method first = images.front().recipe.method;
  run_list(state, images, first, ends);
  const auto other = std::ranges::find_if(
      images, [first](const RoutedRecipe& image) { return image.recipe.method != first; });
  if (other != images.end()) run_list(state, images, other->recipe.method, ends);
}

}  // namespace subtexel::detail
