#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

ConvertOptions options_from(const nb::tuple& values) {
  return {.source = to_enum<Format>({"source", values[0]}),
          .target = to_enum<Format>({"target", values[1]}),
          .fill = unless_none(to_double, {"fill", values[2]})};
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
}

}  // namespace subtexel::python
