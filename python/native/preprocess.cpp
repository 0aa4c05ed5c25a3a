#include <fmt/core.h>

#include "bindings.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

std::vector<double> to_channel_values(Argument argument) {
  return argument.value.is_none() ? std::vector<double>() : to_numbers(argument);
}

// None, or a list with an entry for each image.
template <class T, class Convert>
std::vector<T> to_entries(Argument argument, const Convert& convert) {
  std::vector<T> entries;
  if (argument.value.is_none()) return entries;
  for (const nb::handle entry : argument.value) {
    const std::string name = fmt::format("{}[{}]", argument.name, entries.size());
    entries.push_back(convert({name.c_str(), entry}));
  }
  return entries;
}

PreprocessOptions options_from(const nb::tuple& values, const nb::tuple& colours) {
  return {.shorter_side = unless_none(to_int, {"shorter_side", values[0]}),
          .crop_rounding = to_enum<CropRounding>({"crop_rounding", values[1]}),
          .filter = to_enum<Filter>({"filter", values[2]}),
          .antialias = to_bool({"antialias", values[3]}),
          .match = unless_none(to_enum<Match>, {"match", values[4]}).value_or(Match::none),
          .fit = to_enum<Fit>({"fit", values[5]}),
          .fill = to_fill({"fill", values[6]}),
          .crops = to_entries<std::optional<Rect>>(
              {"crops", values[7]}, [](Argument crop) { return unless_none(to_rect, crop); }),
          .flips = to_entries<bool>({"flips", values[8]}, to_bool),
          .source = to_enum<Format>({"source", colours[0]}),
          .target = to_enum<Format>({"target", colours[1]}),
          .matrix = to_enum<YuvMatrix>({"matrix", colours[2]}),
          .range = to_enum<YuvRange>({"range", colours[3]}),
          .mean = to_channel_values({"mean", colours[4]}),
          .std = to_channel_values({"std", colours[5]})};
}

int to_side(Argument argument) {
  const int side = to_int(argument);
  if (side >= 1 && side <= kMaxSide) return side;
  throw nb::value_error(
      fmt::format("{}={} is out of range; give 1 to {}", argument.name, side, kMaxSide).c_str());
}

// Each entry is Images, or a list of them for the planes. `result` is (width, height, dtype,
// layout).
void preprocess_list(nb::handle work, const nb::list& entries, bool stacked,
                     const nb::tuple& result, const PreprocessOptions& options) {
  std::vector<Frame> frames;
  frames.reserve(entries.size());
  for (const nb::handle entry : entries) append_frames(entry, frames);
  const int width = to_side({"width", result[0]});
  const int height = to_side({"height", result[1]});
  const int channels = channels_of(options.target);
  const std::string_view layout = to_text({"out_layout", result[3]});
  if (layout != "chw" && layout != "hwc")
    raise(PyExc_ValueError, "out_layout={!r} is unknown; use 'chw' or 'hwc'",
          nb::object(result[3]));
  const std::int64_t count = std::ssize(frames);
  Numbers shape = layout == "chw" ? Numbers{count, channels, height, width}
                                  : Numbers{count, height, width, channels};
  if (!stacked) shape.erase(shape.begin());
  const std::string_view axes = layout == "chw" ? "nchw" : "nhwc";
  const Images targets = images_in(result_of(work, shape, to_text({"dtype", result[2]})),
                                   axes.substr(stacked ? 0 : 1));
  Context& context = context_of(work);
  const nb::gil_scoped_release released;
  preprocess(context, frames, targets.views, options);
}

nb::tuple find_placement(const nb::tuple& values) {
  const Placement found =
      placement({to_side({"source_width", values[0]}), to_side({"source_height", values[1]})},
                {to_side({"width", values[2]}), to_side({"height", values[3]})},
                to_enum<Fit>({"fit", values[4]}));
  return nb::make_tuple(nb::make_tuple(found.scale_x, found.scale_y),
                        nb::make_tuple(found.offset_x, found.offset_y));
}

}  // namespace

void bind_preprocess(nb::module_& module) {
  nb::class_<PreprocessOptions>(module, "PreprocessOptions").def(nb::new_(&options_from));
  module.def("preprocess", preprocess_list);
  module.def("placement", find_placement);
}

}  // namespace subtexel::python
