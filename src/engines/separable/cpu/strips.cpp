// A resize with a load and a store on the CPU. Each strip of output rows is loaded, resized by the
// usual plan and stored while it is in the cache.
#include <algorithm>
#include <cmath>

#include "base/cpu/band_io.hpp"
#include "engines/separable/convolution.hpp"
#include "engines/separable/filters.hpp"
#include "engines/separable/plans.hpp"

namespace subtexel::detail {
namespace {

/// The output rows in a strip. A shrinking resize that decodes its source gets fewer, so that the
/// decoded rows stay in the cache too.
int strip_rows(const RoutedRecipe& image, const Load& load) {
  constexpr int kUsual = 128;
  const double ratio = load.only_picks(image.route.source) ? 1 : image.recipe.y.ratio();
  return round_up(static_cast<int>(std::ceil(kUsual / std::max(ratio, 1.0))),
                  CpuResizePlan::kGranule);
}

/// A range that includes all source rows that a band reads, whatever the recipe's method.
Interval rows_under(const Recipe& recipe, const Band& band) {
  const Axis& y = recipe.y;
  const double reach = FilterShape{recipe.filter}.support() * std::max(y.ratio(), 1.0) + 3;
  return window_within(y.source_size, y.begin + (y.offset + band.begin) * y.ratio() - reach,
                       y.begin + (y.offset + band.end) * y.ratio() + reach);
}

/// A temporary image with the format of `like`, of which only `rows` have memory. Rows keep their
/// indices in the whole image, and the image stride is 0, so that any item index finds them.
Batch strip_of(Batch like, Interval rows, bool planar, Arena& arena) {
  like.height = rows.count;
  Batch strip = packed_like(like, arena.take<std::uint8_t>(like.row_size() * rows.count));
  if (planar) {
    strip.pixel_stride = strip.element_size;
    strip.row_stride = strip.pixel_stride * strip.width;
    strip.channel_stride = strip.row_stride * rows.count;
  }
  strip.data -= rows.first * strip.row_stride;
  strip.height = rows.end();
  strip.image_stride = 0;
  return strip;
}

Batch decoded_input(const RoutedRecipe& image, const Load& load, const Band& band, Arena& arena) {
  const Route& route = image.route;
  Batch shape = cropped(route.source.main, route.crop);
  shape.channels = load.channels;
  const Interval rows =
      route.is_transposed ? Interval{0, shape.height} : rows_under(image.recipe, band);
  const Batch strip = strip_of(shape, rows, false, arena);
  const int top = route.crop.top;
  const Arena::Scope scope(arena);
  load_band(route.source, load, route.crop.left,
            cropped(strip, {0, -top, strip.width, strip.height}),
            {band.item, top + rows.first, top + rows.end()}, arena);
  return route.oriented(strip);
}

void run_strip(const CpuResizePlan& plan, const RoutedRecipe& image, const ResizeJob& job,
               const Band& band, Arena& arena) {
  const Arena::Scope scope(arena);
  const bool picks = job.load.only_picks(image.route.source);
  const Batch input = picks ? image.route.input() : decoded_input(image, job.load, band, arena);
  const Batch output = image.route.output();
  Batch shape = input;
  shape.width = output.width;
  const bool planar = is_planar(input);
  const Batch resized = strip_of(shape, {band.begin, band.end - band.begin}, planar, arena);
  const int planes = planar ? input.channels : 1;
  for (int plane = 0; plane < planes; ++plane) {
    const Arena::Scope pass(arena);
    plan.run_band(planar ? split_channels(input) : input,
                  planar ? split_channels(resized) : resized,
                  {band.item * planes + plane, band.begin, band.end}, arena);
  }
  store_band(resized, picks ? job.load : Load::plain(job.load.channels), job.store, output, band,
             arena);
}

}  // namespace

void resize_in_strips(ContextState& state, const ResizeJob& job, const CpuResizePlan* plan) {
  const std::span<const RoutedRecipe> images = job.images;
  const bool is_list = images.size() > 1;
  const std::int64_t items = images.front().route.target.count() * std::ssize(images);
  const int planes = images.front().route.target.planes;
  int height = 0;
  std::int64_t work = 0;
  for (const auto& [recipe, route] : images) {
    height = std::max(height, recipe.y.size);
    work += std::int64_t{recipe.x.source_size} * recipe.y.source_size * job.load.channels +
            route.target.row_size() * route.target.height;
  }
  state.for_each_band(
      items, height, CpuResizePlan::kGranule, work / std::ssize(images),
      [&](const Band& band, Arena& arena) {
        const RoutedRecipe& image =
            images[is_list ? static_cast<std::size_t>(band.item / planes) : 0];
        const int end = std::min(band.end, image.recipe.y.size);
        const auto own = is_list && band.begin < end ? plan_for_cpu(image.recipe) : nullptr;
        if (job.is_plain && own) {
          return own->run_band(image.route.input(), image.route.output(),
                               {band.item % planes, band.begin, end}, arena);
        }
        const int rows = strip_rows(image, job.load);
        for (int top = band.begin; top < end; top += rows) {
          run_strip(is_list ? *own : *plan, image, job,
                    {is_list ? 0 : band.item, top, std::min(top + rows, end)}, arena);
        }
      });
}

}  // namespace subtexel::detail
