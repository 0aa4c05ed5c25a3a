#include <fmt/core.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

std::vector<double> to_channel_values(Argument argument) {
  if (argument.value.is_none()) return {};
  const Fill values = to_fill(argument);
  return {values.values().begin(), values.values().end()};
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

PreprocessOptions options_from(const nb::tuple& values) {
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
          .source = to_enum<Format>({"source", values[9]}),
          .target = to_enum<Format>({"target", values[10]}),
          .matrix = to_enum<YuvMatrix>({"matrix", values[11]}),
          .range = to_enum<YuvRange>({"range", values[12]}),
          .mean = to_channel_values({"mean", values[13]}),
          .std = to_channel_values({"std", values[14]})};
}

int to_side(Argument argument) {
  const int side = to_int(argument);
  if (side >= 1 && side <= kMaxSide) return side;
  throw nb::value_error(
      fmt::format("{}={} is out of range; give 1 to {}", argument.name, side, kMaxSide).c_str());
}

// Each entry is Images, or a list of them for the planes.
void preprocess_list(Context& context, const nb::list& entries, const Images& targets,
                     const PreprocessOptions& options) {
  std::vector<Frame> frames;
  frames.reserve(targets.views.size());
  for (const nb::handle entry : entries) append_frames(entry, frames);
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
  nb::class_<PreprocessOptions>(module, "PreprocessOptions")
      .def(nb::new_(&options_from))
      .def("target_shape", [](const PreprocessOptions& options, const nb::tuple& size) {
        return nb::make_tuple(to_side({"height", size[1]}), to_side({"width", size[0]}),
                              channels_of(options.target));
      });
  module.def("preprocess", preprocess_list);
  module.def("placement", find_placement);
}

}  // namespace subtexel::python
