#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

ConvertOptions options_from(const nb::tuple& values) {
  return {.source = to_enum<Format>({"source", values[0]}),
          .target = to_enum<Format>({"target", values[1]}),
          .fill = unless_none(to_double, {"fill", values[2]}),
          .matrix = to_enum<YuvMatrix>({"matrix", values[3]}),
          .range = to_enum<YuvRange>({"range", values[4]}),
          .chroma = to_enum<Chroma>({"chroma", values[5]})};
}

}  // namespace

void bind_convert(nb::module_& module) {
  nb::class_<ConvertOptions>(module, "ConvertOptions")
      .def(nb::new_(&options_from))
      .def_prop_ro("target_channels",
                   [](const ConvertOptions& options) { return channels_of(options.target); });
  module.def(
      "convert",
      [](Context& context, const Images& source, const Images& target,
         const ConvertOptions& options) { convert(context, source.views, target.views, options); },
      nb::call_guard<nb::gil_scoped_release>());
  module.def("convert_planes", [](Context& context, const nb::list& source, const nb::list& target,
                                  const ConvertOptions& options) {
    std::vector<Frame> sources;
    std::vector<Frame> targets;
    append_frames(source, sources);
    append_frames(target, targets);
    const nb::gil_scoped_release released;
    convert(context, sources, targets, options);
  });
}

}  // namespace subtexel::python
