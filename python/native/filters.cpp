#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

using Weights = nb::ndarray<const float, nb::c_contig, nb::device::cpu>;

std::span<const float> span_of(const Weights& weights) { return {weights.data(), weights.size()}; }

// Every tuple of options starts with these two.
template <class Options>
Options with_border(const nb::tuple& values) {
  return {.border = to_enum<Border>({"border", values[0]}), .fill = to_fill({"fill", values[1]})};
}

void run_gaussian(Context& context, const Images& source, const Images& target,
                  const nb::tuple& values) {
  auto options = with_border<GaussianOptions>(values);
  options.size = unless_none(to_window, {"size", values[2]});
  options.alpha = to_enum<Alpha>({"alpha", values[3]});
  const Sigma sigma = to_sigma({"sigma", values[4]});
  const nb::gil_scoped_release released;
  gaussian_blur(context, source.views, sigma, target.views, options);
}

void run_box(Context& context, const Images& source, const Images& target,
             const nb::tuple& values) {
  auto options = with_border<BoxOptions>(values);
  const Window size = to_window({"size", values[2]});
  options.alpha = to_enum<Alpha>({"alpha", values[3]});
  const nb::gil_scoped_release released;
  box_blur(context, source.views, size, target.views, options);
}

using Views = std::span<const ImageView>;

template <void (*Operation)(Context&, Views, Window, Views, const RankOptions&)>
void run_rank(Context& context, const Images& source, const Images& target,
              const nb::tuple& values) {
  const auto options = with_border<RankOptions>(values);
  const Window size = to_window({"size", values[2]});
  const nb::gil_scoped_release released;
  Operation(context, source.views, size, target.views, options);
}

void run_correlate(Context& context, const Images& source, const Weights& kernel,
                   const Images& target, const nb::tuple& values) {
  const auto options = with_border<CorrelateOptions>(values);
  const Window size = to_window({"size", values[2]});
  const nb::gil_scoped_release released;
  correlate(context, source.views, span_of(kernel), size, target.views, options);
}

void run_separable(Context& context, const Images& source, const Weights& kernel_x,
                   const Weights& kernel_y, const Images& target, const nb::tuple& values) {
  const auto options = with_border<CorrelateOptions>(values);
  const nb::gil_scoped_release released;
  correlate_separable(context, source.views, span_of(kernel_x), span_of(kernel_y), target.views,
                      options);
}

void run_sobel(Context& context, const Images& source, const Images& target,
               const nb::tuple& values) {
  auto options = with_border<SobelOptions>(values);
  options.size = to_int({"size", values[2]});
  options.output = to_enum<Gradient>({"output", values[3]});
  const nb::gil_scoped_release released;
  sobel(context, source.views, target.views, options);
}

void run_integral(Context& context, const Images& source, const Images& target) {
  const nb::gil_scoped_release released;
  integral(context, source.views, target.views);
}

}  // namespace

void bind_filters(nb::module_& module) {
  module.def("gaussian_blur", run_gaussian);
  module.def("box_blur", run_box);
  module.def("median", run_rank<median>);
  module.def("erode", run_rank<erode>);
  module.def("dilate", run_rank<dilate>);
  module.def("correlate", run_correlate);
  module.def("correlate_separable", run_separable);
  module.def("sobel", run_sobel);
  module.def("integral", run_integral);
  module.def(
      "sobel_type",
      [](std::string_view source, nb::handle size) {
        return name_of(sobel_type(from_name<Type>("dtype", source), to_int({"size", size})));
      },
      nb::arg(), nb::arg().none());
  module.def("integral_type", [](std::string_view source) {
    return name_of(integral_type(from_name<Type>("dtype", source)));
  });
}

}  // namespace subtexel::python
