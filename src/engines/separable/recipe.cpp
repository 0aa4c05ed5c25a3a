// From a resize's options to its arithmetic.
#include "engines/separable/recipe.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "engines/separable/exact_weights.hpp"
#include "subtexel/names.hpp"

namespace subtexel::detail {
namespace {

bool is_pillow(Match match) { return match == Match::pillow || match == Match::pillow13; }

// OpenCV halves an image by a mean of four. For 1, 3 and 4 channels it rounds halves up, as its two
// taps would; for any other number, to even.
bool opencv_rounds_to_even(const Recipe& recipe, int channels) {
  return recipe.x.ratio() == 2 && recipe.y.ratio() == 2 && (channels == 2 || channels > 4);
}

Method method_for(const Recipe& recipe, Type type, int channels) {
  if (recipe.filter == Filter::nearest) return Method::nearest;
  if (type != Type::uint8 || recipe.linear_light) return Method::floating_point;
  if (recipe.premultiply && !is_pillow(recipe.match)) return Method::floating_point;
  if (recipe.match == Match::opencv) {
    const bool two_taps = recipe.filter == Filter::linear ||
                          (recipe.filter == Filter::area && !opencv_averages(recipe));
    return two_taps && !opencv_rounds_to_even(recipe, channels) ? Method::opencv_linear
                                                                : Method::floating_point;
  }
  return recipe.filter == Filter::area ? Method::floating_point : Method::fixed_point;
}

}  // namespace

void check_match(const ResizeOptions& options) {
  const auto allow = [&](std::initializer_list<Filter> filters, std::string_view names) {
    if (std::ranges::find(filters, options.filter) != filters.end()) return;
    reject("resize: match='{}' has no filter='{}'; use {}, or leave match out",
           name_of(options.match), name_of(options.filter), names);
  };
  using enum Filter;
  if (is_pillow(options.match)) {
    allow({nearest, box, linear, hamming, cubic, lanczos},
          "nearest, box, linear, hamming, cubic or lanczos");
    if (!options.antialias && options.filter != nearest) {
      reject("resize: match='{}' always antialiases; leave antialias on, or match out",
             name_of(options.match));
    }
  } else if (options.match == Match::opencv) {
    allow({nearest, area, linear, cubic, lanczos}, "nearest, area, linear, cubic or lanczos");
  } else if (options.match == Match::torch) {
    allow({nearest, linear, cubic, lanczos}, "nearest, linear, cubic or lanczos");
    if (!options.antialias && options.filter == lanczos)
      reject("resize: torch's lanczos always antialiases; leave antialias on, or match out");
  }
  if (options.box && (options.match == Match::opencv || options.match == Match::torch)) {
    reject("resize: match='{}' has no box; use crop, or leave match out", name_of(options.match));
  }
}

Recipe recipe_for(const Geometry& geometry, Type type, int channels, const ResizeOptions& options) {
  const bool blends = options.filter != Filter::nearest;
  const bool shrinks = geometry.x.ratio() > 1 || geometry.y.ratio() > 1;
  Recipe recipe{.filter = options.filter,
                .match = options.match,
                // Antialiasing makes no difference to an enlargement, except in torch, where the
                // flag also selects other weights.
                .antialias = options.antialias || (!shrinks && options.match != Match::torch),
                .premultiply = blends && options.alpha == Alpha::straight,
                .linear_light = blends && options.linear_light,
                .x = geometry.x,
                .y = geometry.y};
  recipe.method = method_for(recipe, type, channels);
  recipe.has_headroom = blends && type == Type::float32;
  return recipe;
}

bool goes_vertically_first(const Recipe& recipe) {
  const int rows_lost = recipe.y.source_size - recipe.y.scaled_size;
  if (recipe.method != Method::fixed_point || recipe.match == Match::torch || rows_lost <= 0 ||
      recipe.x.is_copy() || recipe.y.is_copy()) {
    return false;
  }
  return recipe.match == Match::pillow13
             ? rows_lost > 2 * (recipe.x.source_size - recipe.x.scaled_size)
             : recipe.y.source_size > std::int64_t{100} * recipe.x.source_size;
}

}  // namespace subtexel::detail
