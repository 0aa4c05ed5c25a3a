#include <nanobind/stl/pair.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

// The arguments come as tuples, in the order of the fields.
ResizeOptions options_from(const nb::tuple& values) {
  return {.filter = to_enum<Filter>({"filter", values[0]}),
          .antialias = to_bool({"antialias", values[1]}),
          .crop = unless_none(to_rect, {"crop", values[2]}),
          .box = unless_none(to_box, {"box", values[3]}),
          .fit = to_enum<Fit>({"fit", values[4]}),
          .enlarge = to_bool({"enlarge", values[5]}),
          .fill = to_fill({"fill", values[6]}),
          .alpha = to_enum<Alpha>({"alpha", values[7]}),
          .linear_light = to_bool({"linear_light", values[8]}),
          .match = unless_none(to_enum<Match>, {"match", values[9]}).value_or(Match::none)};
}

SizeRequest request_from(const nb::tuple& values) {
  return {.width = unless_none(to_int, {"width", values[0]}),
          .height = unless_none(to_int, {"height", values[1]}),
          .scale = unless_none(to_double, {"scale", values[2]}),
          .shorter_side = unless_none(to_int, {"shorter_side", values[3]})};
}

}  // namespace

void bind_resize(nb::module_& module) {
  nb::class_<ResizeOptions>(module, "ResizeOptions").def(nb::new_(&options_from));
  module.def("resized_size",
             [](const Images& source, const nb::tuple& request, const ResizeOptions& options) {
               const Shape shape = resized_shape(source.shape, request_from(request), options);
               return std::pair(shape.width, shape.height);
             });
  module.def(
      "resize",
      [](Context& context, const Images& source, const Images& target,
         const ResizeOptions& options) { resize(context, source.views, target.views, options); },
      nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace subtexel::python
