#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

void run_sample(const Call& call, const Grids& grids, const Images& target,
                Keyword<"filter", Filter> filter, Keyword<"border", Border> border,
                Keyword<"fill", Fill> fill, Keyword<"normalized", bool> normalized,
                Keyword<"precision", Precision> precision, Keyword<"fetch", Fetch> fetch) {
  const SampleOptions options{.filter = *filter,
                              .border = *border,
                              .fill = *fill,
                              .normalized = *normalized,
                              .precision = *precision,
                              .fetch = *fetch};
  without_gil([&] {
    sample(call.context(), call.source.views, grids.points.at(0), target.views, options);
  });
}

void run_lookup(const Work& work, const Images& table, const Grids& x, const Images& target,
                OptionalKeyword<"domain", Domain> domain, Keyword<"filter", Filter> filter,
                Keyword<"precision", Precision> precision) {
  const LookupOptions options{.domain = *domain, .filter = *filter, .precision = *precision};
  without_gil([&] {
    lookup(work.context(), table.views.at(0), x.points.at(0), target.views.at(0), options);
  });
}

void make_warp_options(WarpOptions* options, Keyword<"inverse", bool> inverse,
                       Keyword<"filter", Filter> filter, Keyword<"border", Border> border,
                       Keyword<"fill", Fill> fill, Keyword<"antialias", bool> antialias,
                       Keyword<"alpha", Alpha> alpha, Keyword<"precision", Precision> precision,
                       Keyword<"fetch", Fetch> fetch) {
  new (options) WarpOptions{.inverse = *inverse,
                            .filter = *filter,
                            .border = *border,
                            .fill = *fill,
                            .antialias = *antialias,
                            .alpha = *alpha,
                            .precision = *precision,
                            .fetch = *fetch};
}

Size warped_size(const Call& call, OptionalKeyword<"width", Side> width,
                 OptionalKeyword<"height", Side> height, Keyword<"degrees", double> degrees,
                 Keyword<"expand", bool> expand) {
  const double angle = *degrees;
  const Shape usual = *expand ? rotated_shape(call.source.shape, angle) : call.source.shape;
  const auto side = [](const char* name, std::optional<Side> given, int otherwise) {
    return (given ? *given : to_side({name, nb::int_(otherwise)})).pixels;
  };
  return {side("width", *width, usual.width), side("height", *height, usual.height)};
}

void run_warp(const Call& call, const std::vector<Matrix>& matrices, const Images& target,
              const WarpOptions& options) {
  without_gil([&] { warp(call.context(), call.source.views, matrices, target.views, options); });
}

void run_rotate(const Call& call, double degrees, const Images& target,
                const WarpOptions& options) {
  without_gil([&] { rotate(call.context(), call.source.views, degrees, target.views, options); });
}

void run_remap(const Call& call, const Grids& grids, const Images& target,
               const WarpOptions& options) {
  without_gil(
      [&] { remap(call.context(), call.source.views, grids.points, target.views, options); });
}

}  // namespace

void bind_sampling(nb::module_& module) {
  define(module, "sample", run_sample);
  define(module, "lookup", run_lookup);
  define(nb::class_<WarpOptions>(module, "WarpOptions"), "__init__", make_warp_options);
  define(module, "warped_size", warped_size);
  module.def("warp", run_warp);
  module.def("rotate", run_rotate);
  module.def("remap", run_remap);
}

}  // namespace subtexel::python
