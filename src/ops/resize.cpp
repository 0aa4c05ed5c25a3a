// The public resize(): checks arguments, and reduces them to recipes for the engine.
#include "subtexel/resize.hpp"

#include <algorithm>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "call/geometry.hpp"
#include "engines/pointwise/job.hpp"
#include "engines/separable/job.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_pair(const ImageView& source, const ImageView& target, const ResizeOptions& options) {
  check_same_pixels("resize", source, target);
  check_alpha("resize", options.alpha, source.channels());
  check_fill("resize", options.fill, target.type(), target.channels());
  geometry_of(source.shape(), target.shape(), options);
}

void fill_padding(ContextState& state, const Batch& target, Rect picture, const Fill& fill) {
  const std::span<const double> values = fill.values();
  for (const Batch& bar : bars_around(target, picture)) {
    for (int first = 0; first < target.channels; first += 4) {
      Batch part = bar;
      part.data += first * target.channel_stride;
      part.channels = std::min(4, target.channels - first);
      Colour colour{};
      for (int c = 0; c < part.channels; ++c) {
        const std::size_t index = values.size() == 1 ? 0 : static_cast<std::size_t>(first + c);
        colour.bits[c] = element_bits(target.type, values[index]);
      }
      fill_batch(state, part, colour);
    }
  }
}

void resize_vertically_first(ContextState& state, const Recipe& recipe, const Batch& source,
                             const Batch& target) {
  Batch shape = source;
  shape.height = target.height;
  const Temporary between(state, shape);
  Recipe vertical = recipe;
  vertical.x = Axis::unchanged(source.width);
  vertical.unpremultiply = false;
  resize_batch(state, vertical, source, between.batch());
  Recipe horizontal = recipe;
  horizontal.y = Axis::unchanged(target.height);
  horizontal.premultiply = false;
  resize_batch(state, horizontal, between.batch(), target);
}

// Pillow takes any box through premultiplied bytes, unless it is the whole image.
bool is_plain_copy(const Recipe& recipe) {
  const bool whole =
      recipe.x.scaled_size == recipe.x.source_size && recipe.y.scaled_size == recipe.y.source_size;
  return recipe.x.is_copy() && recipe.y.is_copy() &&
         (whole || !recipe.premultiply || recipe.method != Method::fixed_point);
}

void resize_run(ContextState& state, const Run& run, const ResizeOptions& options) {
  const Geometry geometry = geometry_of({run.source.width, run.source.height},
                                        {run.target.width, run.target.height}, options);
  const Recipe recipe = recipe_for(geometry, run.source.type, run.source.channels, options);
  Batch source = cropped(run.source, geometry.crop);
  Batch target = cropped(run.target, geometry.picture);
  fill_padding(state, run.target, geometry.picture, options.fill);
  if (is_plain_copy(recipe)) {
    const int left = static_cast<int>(recipe.x.begin) + recipe.x.offset;
    const int top = static_cast<int>(recipe.y.begin) + recipe.y.offset;
    convert_batch(state, cropped(source, {left, top, left + target.width, top + target.height}),
                  target);
    return;
  }
  if (!recipe.premultiply && (source.channels > 4 || is_planar(source))) {
    source = split_channels(source);
    target = split_channels(target);
  }
  (goes_vertically_first(recipe) ? resize_vertically_first : resize_batch)(state, recipe, source,
                                                                           target);
}

}  // namespace
}  // namespace detail

void resize(Context& context, const ImageView& source, const ImageView& target,
            const ResizeOptions& options) {
  resize(context, std::span(&source, 1), std::span(&target, 1), options);
}

void resize(Context& context, std::span<const ImageView> sources,
            std::span<const ImageView> targets, const ResizeOptions& options) {
  using namespace detail;
  ContextState& state = ContextState::of(context);
  check_known(options.filter, options.fit, options.alpha, options.match);
  check_match(options);
  check_outputs("resize", sources, targets);
  check_device("resize", state, "input", sources, state.device());
  check_device("resize", state, "output", targets, state.device());
  for (std::size_t index = 0; index < sources.size(); ++index) {
    check_pair(sources[index], targets[index], options);
  }
  for_each_run(state, sources, targets, [&](const Run& run) { resize_run(state, run, options); });
}

}  // namespace subtexel
