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
                       Keyword<"fetch", Fetch> fetch, OptionalKeyword<"invalid", double> invalid) {
  new (options) WarpOptions{.inverse = *inverse,
                            .filter = *filter,
                            .border = *border,
                            .fill = *fill,
                            .antialias = *antialias,
                            .alpha = *alpha,
                            .precision = *precision,
                            .fetch = *fetch,
                            .invalid = *invalid};
}

double to_angle(Keyword<"degrees", double> degrees) { return *degrees; }
bool expands(Keyword<"expand", bool> expand) { return *expand; }

// With angles, one or one for each image, it is large enough for every rotated image.
Size warped_size(const Call& call, const std::vector<double>& angles,
                 OptionalKeyword<"width", Side> width, OptionalKeyword<"height", Side> height) {
  const std::optional<Side> columns = *width;
  const std::optional<Side> rows = *height;
  Shape usual = angles.empty() ? call.source.shape : rotated_shape(call.source.shape, angles[0]);
  for (std::size_t index = 0; index < call.source.views.size(); ++index) {
    const Shape own = call.source.views[index].shape();
    if (index > 0 && !angles.empty()) {
      const Shape turned = rotated_shape(own, angles[std::min(index, angles.size() - 1)]);
      usual = {std::max(usual.width, turned.width), std::max(usual.height, turned.height)};
    } else if (angles.empty()) {
      check_one_size(index,
                     {columns ? columns->pixels : own.width, rows ? rows->pixels : own.height},
                     {columns ? columns->pixels : usual.width, rows ? rows->pixels : usual.height});
    }
  }
  const auto side = [](const char* name, std::optional<Side> given, int otherwise) {
    return (given ? *given : to_side({name, nb::int_(otherwise)})).pixels;
  };
  return {side("width", columns, usual.width), side("height", rows, usual.height)};
}

/// The last axes are (2, 3) or (3, 3).
using Matrices = nb::ndarray<nb::numpy, const double, nb::c_contig>;

void run_warp(const Call& call, const Matrices& values, const Images& target,
              const WarpOptions& options) {
  const std::size_t length = 3 * values.shape(values.ndim() - 2);
  std::vector<Matrix> matrices(values.size() / length, {0, 0, 0, 0, 0, 0, 0, 0, 1});
  for (std::size_t index = 0; index < matrices.size(); ++index)
    std::copy_n(values.data() + index * length, length, matrices[index].begin());
  without_gil([&] { warp(call.context(), call.source.views, matrices, target.views, options); });
}

void run_rotate(const Call& call, const std::vector<double>& angles, const Images& target,
                const WarpOptions& options) {
  without_gil([&] { rotate(call.context(), call.source.views, angles, target.views, options); });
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
  define(module, "angle", to_angle);
  define(module, "expands", expands);
  define(module, "warped_size", warped_size);
  module.def("warp", run_warp);
  module.def("rotate", run_rotate);
  module.def("remap", run_remap);
}

}  // namespace subtexel::python
