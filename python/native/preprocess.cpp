#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {

namespace {

using Crops = PerImage<std::optional<Rect>>;
using ChannelValues = std::vector<double>;

// A fill of None is the mean, and a source of None keeps the channels.
void make_options(PreprocessOptions* options, OptionalKeyword<"shorter_side", int> shorter_side,
                  Keyword<"crop_rounding", CropRounding> crop_rounding,
                  Keyword<"filter", Filter> filter, Keyword<"antialias", bool> antialias,
                  OptionalKeyword<"match", Match> match, Keyword<"fit", Fit> fit,
                  OptionalKeyword<"fill", Fill> fill, Keyword<"crops", Crops> crops,
                  Keyword<"flips", PerImage<bool>> flips, OptionalKeyword<"source", Format> source,
                  Keyword<"target", Format> target, Keyword<"matrix", YuvMatrix> matrix,
                  Keyword<"range", YuvRange> range, OptionalKeyword<"mean", ChannelValues> mean,
                  OptionalKeyword<"std", ChannelValues> deviation,
                  Keyword<"sizes", PerImage<Window>> sizes, Keyword<"anchor", Anchor> anchor,
                  Keyword<"enlarge", bool> enlarge,
                  Keyword<"boxes", PerImage<PerImage<Box>>> boxes) {
  new (options) PreprocessOptions{.shorter_side = *shorter_side,
                                  .crop_rounding = *crop_rounding,
                                  .filter = *filter,
                                  .antialias = *antialias,
                                  .match = (*match).value_or(Match::none),
                                  .fit = *fit,
                                  .fill = (*fill).value_or(0),
                                  .crops = *crops,
                                  .flips = *flips,
                                  .source = (*source).value_or(Format::rgb),
                                  .target = *target,
                                  .matrix = *matrix,
                                  .range = *range,
                                  .mean = (*mean).value_or(ChannelValues()),
                                  .std = (*deviation).value_or(ChannelValues()),
                                  .anchor = *anchor,
                                  .enlarge = *enlarge,
                                  .boxes = *boxes,
                                  .fill_with_mean = fill.value.is_none(),
                                  .keep_channels = source.value.is_none()};
  for (const Window size : *sizes) options->sizes.push_back({size.width, size.height});
}

/// The array that preprocess() gives.
struct Result {
  Shape image;
  std::string dtype;
  bool channels_first;
  bool stacked;  ///< or else it has no axis for the images

  [[nodiscard]] Numbers shape(std::int64_t count) const {
    Numbers lengths = channels_first ? Numbers{count, image.channels, image.height, image.width}
                                     : Numbers{count, image.height, image.width, image.channels};
    if (!stacked) lengths.erase(lengths.begin());
    return lengths;
  }

  [[nodiscard]] Images targets(Work& work, std::int64_t count) const {
    const std::string_view axes = channels_first ? "nchw" : "nhwc";
    return images_in(array_in(work.result(shape(count), dtype)), axes.substr(stacked ? 0 : 1));
  }
};

void make_result(Result* result, const PreprocessOptions& options, Keyword<"stacked", bool> stacked,
                 OptionalKeyword<"channels", int> channels, Keyword<"width", Side> width,
                 Keyword<"height", Side> height, Keyword<"dtype", std::string_view> dtype,
                 Keyword<"out_layout", std::string_view> out_layout) {
  const Shape image{(*width).pixels, (*height).pixels,
                    (*channels).value_or(channels_of(options.target))};
  const std::string_view layout = *out_layout;
  if (layout != "chw" && layout != "hwc")
    raise(PyExc_ValueError, "out_layout={!r} is unknown; use 'chw' or 'hwc'", out_layout.value);
  new (result) Result{image, std::string(*dtype), layout == "chw", *stacked};
}

std::int64_t count_results(const PreprocessOptions& options, std::int64_t sources) {
  std::int64_t boxes = 0;
  for (const std::vector<Box>& own : options.boxes) boxes += std::ssize(own);
  return options.boxes.empty() ? sources : boxes;
}

// Each entry is Images, or a list of them for the planes.
void preprocess_list(Work& work, const nb::typed<nb::list, nb::any>& entries,
                     const PreprocessOptions& options, const Result& result) {
  std::vector<Frame> frames;
  frames.reserve(entries.size());
  for (const nb::handle entry : entries) append_frames(entry, frames);
  const Images targets = result.targets(work, count_results(options, std::ssize(frames)));
  without_gil([&] { preprocess(work.context(), frames, targets.views, options); });
}

using Pair = std::pair<double, double>;

// The scale, and the offset.
std::pair<Pair, Pair> find_placement(
    Keyword<"source_width", Side> source_width, Keyword<"source_height", Side> source_height,
    Keyword<"width", Side> width, Keyword<"height", Side> height, Keyword<"fit", Fit> fit,
    OptionalKeyword<"shorter_side", int> shorter_side,
    Keyword<"crop_rounding", CropRounding> crop_rounding, OptionalKeyword<"crop", Rect> crop,
    OptionalKeyword<"box", Box> box, OptionalKeyword<"size", Window> size,
    Keyword<"flip", bool> flip, Keyword<"anchor", Anchor> anchor,
    Keyword<"enlarge", bool> enlarge) {
  PreprocessOptions options{.shorter_side = *shorter_side,
                            .crop_rounding = *crop_rounding,
                            .fit = *fit,
                            .crops = {*crop},
                            .flips = {*flip},
                            .anchor = *anchor,
                            .enlarge = *enlarge};
  if (const std::optional<Box> given = *box) options.boxes = {{*given}};
  if (const std::optional<Window> given = *size) options.sizes = {{given->width, given->height}};
  const Placement found = placement_in({(*source_width).pixels, (*source_height).pixels},
                                       {(*width).pixels, (*height).pixels}, options);
  return {{found.scale_x, found.scale_y}, {found.offset_x, found.offset_y}};
}

}  // namespace

void bind_preprocess(nb::module_& module) {
  define(nb::class_<PreprocessOptions>(module, "PreprocessOptions"), "__init__", make_options);
  nb::class_<Result> result(module, "PreprocessResult");
  define(result, "__init__", make_result);
  result.def("shape", &Result::shape).def("targets", &Result::targets);
  module.def("count_results", count_results);
  module.def("preprocess", preprocess_list);
  define(module, "placement", find_placement);
}

}  // namespace subtexel::python
