#include "call/resizing.hpp"

#include <cstring>
#include <vector>

#include "call/channels.hpp"
#include "call/formats.hpp"
#include "call/geometry.hpp"
#include "call/padding.hpp"
#include "engines/pointwise/job.hpp"
#include "runtime/temporaries.hpp"

namespace subtexel::detail {
namespace {

// Merges the images into one entry if they are evenly spaced and all treated alike.
std::optional<Resizing> merged(std::span<const Resizing> images) {
  Resizing all = images.front();
  CodedBatch targets{all.target};
  for (const Resizing& image : images.subspan(1)) {
    const Geometry& geometry = image.geometry;
    const bool alike = geometry.x == all.geometry.x && geometry.y == all.geometry.y &&
                       geometry.crop.left == all.geometry.crop.left &&
                       geometry.crop.top == all.geometry.crop.top && image.flipped == all.flipped &&
                       geometry.picture.left == all.geometry.picture.left &&
                       geometry.picture.top == all.geometry.picture.top;
    if (!alike || !try_to_append(all.source, image.source) ||
        !try_to_append(targets, {image.target}))
      return std::nullopt;
  }
  all.target = targets.main;
  return all;
}

Rect picture_of(const Resizing& image) {
  const Rect picture = image.geometry.picture;
  if (!image.flipped) return picture;
  const int width = image.target.width;
  return {width - picture.right, picture.top, width - picture.left, picture.bottom};
}

void pad(ContextState& state, std::span<const Resizing> images, const Fill& fill,
         const std::optional<LoadAndStore>& conversions) {
  std::vector<Batch> bars;
  for (const Resizing& image : images) add_bars(image.target, picture_of(image), bars);
  fill_areas(state, bars, images.front().source.main.type, fill, conversions);
}

RoutedRecipe routed(const Resizing& image, const ResizeOptions& options) {
  RoutedRecipe result{
      recipe_for(image.geometry, image.source.main.type, image.target.channels, options),
      {image.source, image.geometry.crop, cropped(image.target, picture_of(image))}};
  if (image.flipped) result.route.target = flipped_horizontally(result.route.target);
  return result;
}

// Whether the recipe only copies pixels. Pillow premultiplies and unpremultiplies any box but the
// whole image, which changes bytes, so a match of that is not a copy.
bool is_plain_copy(const Recipe& recipe) {
  const bool whole =
      recipe.x.scaled_size == recipe.x.source_size && recipe.y.scaled_size == recipe.y.source_size;
  return recipe.x.is_copy() && recipe.y.is_copy() &&
         (whole || !recipe.premultiply || recipe.method != Method::fixed_point);
}

void resize_plainly(ContextState& state, std::vector<RoutedRecipe>& images) {
  const bool is_list = images.size() > 1;
  std::erase_if(images, [&](const RoutedRecipe& image) {
    const auto& [recipe, route] = image;
    // In these cases the resize kernels reproduce a copy exactly, so a copy in a list can share the
    // list's launch.
    const bool keeps_bits =
        recipe.method == Method::nearest ||
        (route.target.type == Type::uint8 && !recipe.premultiply && !recipe.linear_light);
    if (!is_plain_copy(recipe) || (is_list && keeps_bits)) return false;
    const int left = static_cast<int>(recipe.x.begin) + recipe.x.offset;
    const int top = static_cast<int>(recipe.y.begin) + recipe.y.offset;
    const Rect part{left, top, left + recipe.x.size, top + recipe.y.size};
    run_job(state, ConvertJob{cropped(route.input(), part), route.output()});
    return true;
  });
  for (auto& [recipe, route] : images) {
    if (recipe.premultiply || !goes_by_planes(route.source.main)) continue;
    route.source.main = split_channels(route.source.main);
    route.target = split_channels(route.target);
  }
  if (!images.empty()) run_job(state, ResizeJob::plain(images));
}

void run_recipes(ContextState& state, std::vector<RoutedRecipe>& images,
                 const std::optional<LoadAndStore>& conversions) {
  if (images.empty()) return;
  if (!conversions) return resize_plainly(state, images);
  run_job(state, ResizeJob{images, conversions->load, conversions->store});
}

Batch as_planar(Batch packed) {
  packed.pixel_stride = packed.element_size;
  packed.row_stride = packed.pixel_stride * packed.width;
  packed.channel_stride = packed.row_stride * packed.height;
  return packed;
}

// The fast kernels filter horizontally first. For the opposite order, each pass runs as a resize of
// its own, with a uint8 image between them. That image keeps the source's full width, since the
// horizontal weights depend on absolute columns, but only the columns that are read get written.
void run_vertically_first(ContextState& state, std::vector<RoutedRecipe>& images,
                          const std::optional<LoadAndStore>& conversions) {
  Temporaries between;
  for (const auto& [recipe, route] : images) {
    Batch rows = route.target;
    rows.type = Type::uint8;
    rows.element_size = 1;
    rows.width = recipe.x.source_size;
    between.add(rows);
  }
  between.allocate(state);
  std::vector<RoutedRecipe> downwards = images;
  for (std::size_t index = 0; index < images.size(); ++index) {
    auto& [recipe, route] = images[index];
    // Planes stay planes, so that a plain job's sources and targets split alike.
    const Batch rows = is_planar(route.source.main) ? as_planar(between[index]) : between[index];
    const Interval columns = source_under(recipe.x);
    Axis& kept = downwards[index].recipe.x = Axis::unchanged(rows.width);
    kept.offset = columns.first;
    kept.size = columns.count;
    downwards[index].route.target = cropped(rows, {columns.first, 0, columns.end(), rows.height});
    recipe.y = Axis::unchanged(rows.height);
    route.source = {rows};
    route.crop = {0, 0, rows.width, rows.height};
  }
  run_recipes(state, downwards, conversions);
  std::optional<LoadAndStore> storing = conversions;
  if (storing) storing->load = Load::plain(storing->load.channels);
  run_recipes(state, images, storing);
}

Resizing resizing_of(const Run& run, const ResizeOptions& options) {
  return {{run.source},
          run.target,
          geometry_of({run.source.width, run.source.height}, {run.target.width, run.target.height},
                      options)};
}

// Whether to resize the runs as one list, which has an entry for each image and builds its tables
// on every call. That needs like pixels, and long runs are faster with a cached plan each.
bool suit_a_list(Runs runs) {
  constexpr int kLongRun = 16;
  const Batch& first = runs.front().source;
  std::int64_t images = 0;
  for (const auto& [source, target] : runs) {
    if (source.type != first.type || source.channels != first.channels ||
        is_planar(source) != is_planar(first)) {
      return false;
    }
    images += source.images;
  }
  return images < kLongRun * std::ssize(runs);
}

}  // namespace

void fill_areas(ContextState& state, std::span<const Batch> areas, Type source_type,
                const Fill& fill, const std::optional<LoadAndStore>& conversions) {
  if (areas.empty()) return;
  fill_bars(state, areas, [&](int c) -> std::uint64_t {
    if (!conversions) return wide_element_bits(source_type, fill_value(fill, c));
    std::uint32_t bits = 0;
    if (conversions->pads_with_zero) return bits;
    with_element(source_type, [&](auto source) {
      source = from_float<decltype(source)>(static_cast<float>(fill_value(fill, c)));
      with_element<TypeSet::tensor>(areas.front().type, [&](auto target) {
        target = conversions->store.channels[c].finished<decltype(target)>(source);
        std::memcpy(&bits, &target, sizeof target);
      });
    });
    return bits;
  });
}

void resize_images(ContextState& state, std::span<const Resizing> images,
                   const ResizeOptions& options, const std::optional<LoadAndStore>& conversions) {
  const std::optional<Resizing> all = merged(images);
  if (all) images = {&*all, 1};
  pad(state, images, options.fill, conversions);
  std::vector<RoutedRecipe> list;
  list.reserve(images.size());
  std::vector<RoutedRecipe> vertically_first;
  for (const Resizing& image : images) {
    if (image.geometry.x.size == 0) continue;
    if (options.invalid && options.filter != Filter::nearest) {
      run_job(state,
              HoleResizeJob{routed(image, options), Hole(*options.invalid, image.target.type)});
      continue;
    }
    auto& [recipe, route] = list.emplace_back(routed(image, options));
    if (!goes_vertically_first(recipe)) continue;
    // Premultiplied bytes exist only inside a kernel, so this case cannot be split in two resizes.
    // It runs as one resize of the transposed image.
    if (recipe.premultiply) {
      route.is_transposed = true;
      std::swap(recipe.x, recipe.y);
    } else {
      vertically_first.push_back(list.back());
      list.pop_back();
    }
  }
  run_recipes(state, list, conversions);
  run_vertically_first(state, vertically_first, conversions);
}

void resize_run(ContextState& state, const Run& run, const ResizeOptions& options) {
  const Resizing images = resizing_of(run, options);
  resize_images(state, {&images, 1}, options, std::nullopt);
}

void resize_runs(ContextState& state, Runs runs, const ResizeOptions& options) {
  if (runs.size() <= 2 || !suit_a_list(runs)) {
    for (const Run& run : runs) resize_run(state, run, options);
    return;
  }
  std::vector<Resizing> images;
  for (const Run& run : runs) {
    for (int index = 0; index < run.source.images; ++index)
      images.push_back(resizing_of(sliced_images(run, index), options));
  }
  resize_images(state, images, options, std::nullopt);
}

}  // namespace subtexel::detail
