// Resizes a list of images of any sizes on the GPU. The images are grouped by the kernel that suits
// them. Each group gets one resize launch, with tables that are built for this call alone.
#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "engines/separable/exact_weights.hpp"
#include "engines/separable/gpu/list_orders.hpp"
#include "engines/separable/plans.hpp"

namespace subtexel::detail {
namespace {

using general::AxisFacts;
using general::Kernel;

struct TensorImage {
  const RoutedRecipe* image;
  tensor::Reaches reaches;
  int lead;
};

void resize_on_tensor_cores(ContextState& state, const ResizeJob& job, tensor::Reading reading,
                            std::span<const TensorImage> images) {
  tensor::Reaches all;
  int limbs = 2;
  std::int64_t items = 0;
  for (const auto& [image, reaches, lead] : images) {
    all.across.include(reaches.across);
    all.down.include(reaches.down);
    items += image->route.target.count();
    // Two limbs are enough only for a blur of both axes or of neither. The axes share one
    // precision, and at a blur's 15 bits, the weight of 1.0 in a copied axis overflows int16.
    const Recipe& recipe = image->recipe;
    if (recipe.antialias || recipe.x.blur_taps + recipe.y.blur_taps == 0 ||
        recipe.x.is_copy() != recipe.y.is_copy()) {
      limbs = tensor::kMaxLimbs;
    }
  }
  const int variant = tensor::variant_for(all.across, limbs);
  tensor::Launch launch(tiling_for(state.queue().limits(), all, variant, reading.channels, items),
                        reading.packing, job.load, job.store);
  Orders orders;
  launch.reserve(images.size());
  orders.expect(2 * images.size());
  for (const auto& [image, reaches, lead] : images) {
    launch.add(image->route,
               orders.add_limbs(image->recipe, reaches, lead, tensor::kVariants[variant].limbs),
               reaches.across);
  }
  ParameterBuffer buffer(state);
  orders.add_to(buffer);
  launch.upload(buffer);
  launch.run(state.queue(), orders.build(state, buffer), true);
}

/// Builds tables on the host, for recipes that the device cannot weigh. Equal axes share one table.
class HostAxes {
 public:
  HostAxes(PackedArrays& tables, Kernel kernel, Type type)
      : tables_(tables), kernel_(kernel), type_(type) {}

  AxisFacts add(const Recipe& recipe, const Axis& axis) {
    const auto [entry, is_new] = known_.try_emplace(
        {axis.source_size, axis.begin, axis.end, axis.scaled_size, axis.offset, axis.size,
         &axis == &recipe.x, recipe.antialias, opencv_averages(recipe)});
    if (is_new) entry->second = add_axis(tables_, kernel_, type_, recipe, axis);
    return entry->second;
  }

 private:
  PackedArrays& tables_;
  Kernel kernel_;
  Type type_;
  std::map<std::tuple<int, double, double, int, int, int, bool, bool, bool>, AxisFacts> known_;
};

void resize_generally(ContextState& state, const ResizeJob& job, Kernel kernel,
                      std::span<const RoutedRecipe* const> images) {
  const RoutedRecipe& first = *images.front();
  const bool is_ordered = device_can_weigh(first.recipe);
  ParameterBuffer buffer(state);
  Orders orders;
  HostAxes from_host(buffer, kernel, first.route.source.main.type);
  general::Launch launch(kernel, job, first.recipe);
  for (const RoutedRecipe* image : images) {
    const auto table = [&](const Axis& axis) {
      return is_ordered ? orders.add(kernel, image->recipe, axis)
                        : from_host.add(image->recipe, axis);
    };
    const AxisFacts x = table(image->recipe.x);
    launch.add(image->route, x, table(image->recipe.y));
  }
  if (is_ordered) orders.add_to(buffer);
  launch.upload(state.queue().limits(), buffer);
  launch.run(state.queue(), is_ordered ? orders.build(state, buffer) : buffer.data(), is_ordered);
}

}  // namespace

void resize_mixed_list(ContextState& state, const ResizeJob& job) {
  // Images whose horizontal spans have more steps than this get a launch of their own. Otherwise a
  // few large images would force their slower variant and larger shared memory on all the others.
  constexpr int kMostHeldSteps = 4;
  std::map<std::tuple<Packing, int, bool>, std::vector<TensorImage>> for_tensor_cores;
  std::map<Kernel, std::vector<const RoutedRecipe*>> for_others;
  for (const RoutedRecipe& image : job.images) {
    const Layout layout = layout_of(job, image);
    if (layout.reading && device_can_weigh(image.recipe)) {
      const auto [packing, channels, lead] = *layout.reading;
      const tensor::Reaches reaches = reaches_of(image.recipe, lead);
      if (fits(state.queue().limits(), reaches, channels)) {
        for_tensor_cores[{packing, channels, reaches.across.steps() > kMostHeldSteps}].push_back(
            {&image, reaches, lead});
        continue;
      }
    }
    for_others[general::kernel_for(image.recipe, layout)].push_back(&image);
  }
  for (const auto& [sort, images] : for_tensor_cores)
    resize_on_tensor_cores(state, job, {std::get<0>(sort), std::get<1>(sort)}, images);
  for (const auto& [kernel, images] : for_others) resize_generally(state, job, kernel, images);
}

}  // namespace subtexel::detail
