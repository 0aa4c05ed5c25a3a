// The separable engine, which filters one axis after the other with a table of weights for each.
// Batches are on the context's device, and a job's targets do not overlap its sources.
#pragma once

#include <span>

#include "base/holes.hpp"
#include "base/load.hpp"
#include "base/store.hpp"
#include "engines/separable/recipe.hpp"
#include "engines/separable/route.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

struct RoutedRecipe {
  Recipe recipe;
  Route route;
};

struct ResizeJob {
  /// One entry of evenly spaced images, or a list of single ones. Each has 1 to 4 channels.
  std::span<const RoutedRecipe> images;
  Load load;
  Store store;
  /// Whether the load and the store leave pixels unchanged. Only a plain job may have planes,
  /// alpha, linear light, or a type outside TypeSet::pixel.
  bool is_plain = false;

  static ResizeJob plain(std::span<const RoutedRecipe> images) {
    return {images, Load::plain(images.front().route.target.channels), {}, true};
  }
};

/// HoleResizeJob and HoleBlurJob take any strides, any number of channels and any type of
/// TypeSet::filter. Their weights must not be negative.
struct HoleResizeJob {
  RoutedRecipe image;
  Hole hole;
};

struct HoleBlurJob {
  Batch source;
  Batch target;
  std::span<const double> across;  ///< the weights of each axis sum to one
  std::span<const double> down;
  Border border;
  Hole hole;
};

void run_job(ContextState& state, const ResizeJob& job);
void run_job(ContextState& state, const HoleResizeJob& job);
void run_job(ContextState& state, const HoleBlurJob& job);

}  // namespace subtexel::detail
