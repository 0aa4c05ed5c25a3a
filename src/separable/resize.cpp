// The public resize(): checks arguments, and reduces them to recipes for the engine.
#include "subtexel/resize.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/checks.hpp"
#include "core/fail.hpp"
#include "pointwise/engine.hpp"
#include "separable/engine.hpp"
#include "separable/exact_weights.hpp"
#include "separable/geometry.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace detail {
namespace {

void check_match(const ResizeOptions& options) {
  const auto allow = [&](std::initializer_list<Filter> filters, std::string_view names) {
    if (std::ranges::find(filters, options.filter) != filters.end()) return;
    reject("resize: match='{}' has no filter='{}'; use {}, or leave match out",
           name_of(options.match), name_of(options.filter), names);
  };
  using enum Filter;
  if (options.match == Match::pillow) {
    allow({nearest, box, linear, hamming, cubic, lanczos},
          "nearest, box, linear, hamming, cubic or lanczos");
    if (!options.antialias && options.filter != nearest) {
      reject("resize: match='pillow' always antialiases; leave antialias on, or match out");
    }
  } else if (options.match == Match::opencv) {
    allow({nearest, area, linear, cubic, lanczos}, "nearest, area, linear, cubic or lanczos");
  } else if (options.match == Match::torch) {
    allow({nearest, linear, cubic}, "nearest, linear or cubic");
  }
  if (options.box && (options.match == Match::opencv || options.match == Match::torch)) {
    reject("resize: match='{}' has no box; use crop, or leave match out", name_of(options.match));
  }
}

void check_pair(const ImageView& source, const ImageView& target, const ResizeOptions& options) {
  check_same_pixels("resize", source, target);
  check_alpha("resize", options.alpha, source.channels());
  check_fill("resize", options.fill, target.type(), target.channels());
  geometry_of(source.shape(), target.shape(), options);
}

// OpenCV halves an image by a mean of four. For 1, 3 and 4 channels it rounds halves up, as its two
// taps would; for any other number, to even.
bool opencv_rounds_to_even(const Recipe& recipe, int channels) {
  return recipe.x.ratio() == 2 && recipe.y.ratio() == 2 && (channels == 2 || channels > 4);
}

Method method_for(const Recipe& recipe, Type type, int channels) {
  if (recipe.filter == Filter::nearest) return Method::nearest;
  if (type != Type::uint8 || recipe.linear_light) return Method::floating_point;
  if (recipe.premultiply && recipe.match != Match::pillow) return Method::floating_point;
  if (recipe.match == Match::opencv) {
    const bool two_taps = recipe.filter == Filter::linear ||
                          (recipe.filter == Filter::area && !opencv_averages(recipe));
    return two_taps && !opencv_rounds_to_even(recipe, channels) ? Method::opencv_linear
                                                                : Method::floating_point;
  }
  return recipe.filter == Filter::area ? Method::floating_point : Method::fixed_point;
}

Recipe recipe_for(const Geometry& geometry, const Batch& source, const ResizeOptions& options) {
  const bool blends = options.filter != Filter::nearest;
  const bool shrinks = geometry.x.ratio() > 1 || geometry.y.ratio() > 1;
  Recipe recipe{.filter = options.filter,
                .match = options.match,
                // Only in torch does the flag also choose other weights for enlarging.
                .antialias = options.antialias || (!shrinks && options.match != Match::torch),
                .premultiply = blends && options.alpha == Alpha::straight,
                .unpremultiply = blends && options.alpha == Alpha::straight,
                .linear_light = blends && options.linear_light,
                .x = geometry.x,
                .y = geometry.y};
  recipe.method = method_for(recipe, source.type, source.channels);
  return recipe;
}

void fill_padding(ContextState& state, const Batch& target, Rect picture, const Fill& fill) {
  const std::span<const double> values = fill.values();
  for (const Rect bar :
       {Rect{0, 0, target.width, picture.top}, Rect{0, picture.bottom, target.width, target.height},
        Rect{0, picture.top, picture.left, picture.bottom},
        Rect{picture.right, picture.top, target.width, picture.bottom}}) {
    if (bar.left == bar.right || bar.top == bar.bottom) continue;
    for (int first = 0; first < target.channels; first += 4) {
      Batch part = cropped(target, bar);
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

// Pillow shrinks the height first when an image is more than 100 times as tall as wide.
bool goes_vertically_first(const Recipe& recipe) {
  return recipe.method == Method::fixed_point && recipe.match != Match::torch &&
         recipe.y.source_size > std::int64_t{100} * recipe.x.source_size &&
         recipe.y.scaled_size < recipe.y.source_size && !recipe.x.is_copy();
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

bool is_planar(const Batch& batch) {
  return batch.channels > 1 && std::abs(batch.pixel_stride) == batch.element_size;
}

void resize_run(ContextState& state, const Run& run, const ResizeOptions& options) {
  const Geometry geometry = geometry_of({run.source.width, run.source.height},
                                        {run.target.width, run.target.height}, options);
  const Recipe recipe = recipe_for(geometry, run.source, options);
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
