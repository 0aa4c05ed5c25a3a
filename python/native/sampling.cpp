#include <fmt/core.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

// The arguments come as tuples, in the order of the fields.
void run_sample(Context& context, const Images& source, const Grids& grids, const Images& target,
                const nb::tuple& values) {
  const SampleOptions options{.filter = to_enum<Filter>({"filter", values[0]}),
                              .border = to_enum<Border>({"border", values[1]}),
                              .fill = to_fill({"fill", values[2]}),
                              .normalized = to_bool({"normalized", values[3]}),
                              .precision = to_enum<Precision>({"precision", values[4]}),
                              .fetch = to_enum<Fetch>({"fetch", values[5]})};
  const nb::gil_scoped_release released;
  sample(context, source.views, grids.points.at(0), target.views, options);
}

void run_lookup(Context& context, const Images& table, const Grids& x, const Images& target,
                const nb::tuple& values) {
  const LookupOptions options{.domain = unless_none(to_domain, {"domain", values[0]}),
                              .filter = to_enum<Filter>({"filter", values[1]}),
                              .precision = to_enum<Precision>({"precision", values[2]})};
  const nb::gil_scoped_release released;
  lookup(context, table.views.at(0), x.points.at(0), target.views.at(0), options);
}

std::pair<int, int> warped_size(const Images& source, const nb::tuple& size, nb::handle degrees,
                                nb::handle expand) {
  const double angle = to_double({"degrees", degrees});
  const Shape usual =
      to_bool({"expand", expand}) ? rotated_shape(source.shape, angle) : source.shape;
  const auto side = [](Argument argument, int otherwise) {
    const int value = unless_none(to_int, argument).value_or(otherwise);
    if (value >= 1 && value <= kMaxSide) return value;
    throw nb::value_error(
        fmt::format("{}={} is out of range; give 1 to {}", argument.name, value, kMaxSide).c_str());
  };
  return {side({"width", size[0]}, usual.width), side({"height", size[1]}, usual.height)};
}

void run_warp(Context& context, const Images& source, const std::vector<Matrix>& matrices,
              const Images& target, const nb::tuple& values) {
  const WarpOptions options = to_warp_options(values);
  const nb::gil_scoped_release released;
  warp(context, source.views, matrices, target.views, options);
}

void run_rotate(Context& context, const Images& source, double degrees, const Images& target,
                const nb::tuple& values) {
  const WarpOptions options = to_warp_options(values);
  const nb::gil_scoped_release released;
  rotate(context, source.views, degrees, target.views, options);
}

void run_remap(Context& context, const Images& source, const Grids& grids, const Images& target,
               const nb::tuple& values) {
  const WarpOptions options = to_warp_options(values);
  const nb::gil_scoped_release released;
  remap(context, source.views, grids.points, target.views, options);
}

}  // namespace

void bind_sampling(nb::module_& module) {
  module.def("sample", run_sample);
  module.def("lookup", run_lookup);
  module.def("warped_size", warped_size, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none());
  module.def("warp", run_warp);
  module.def("rotate", run_rotate);
  module.def("remap", run_remap);
}

}  // namespace subtexel::python
