#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

/// A NumPy array, and so on the host. Asking for DLPack's CPU device would refuse pinned memory.
using Weights = nb::ndarray<nb::numpy, const float, nb::c_contig>;

std::span<const float> span_of(const Weights& weights) { return {weights.data(), weights.size()}; }

void run_gaussian(Call& call, OptionalKeyword<"sigma", Sigma> sigma,
                  Keyword<"sigmas", PerImage<Sigma>> sigmas, OptionalKeyword<"size", Window> size,
                  Keyword<"border", Border> border, Keyword<"fill", Fill> fill,
                  Keyword<"alpha", Alpha> alpha, OptionalKeyword<"invalid", double> invalid) {
  const GaussianOptions options{
      .size = *size, .border = *border, .fill = *fill, .alpha = *alpha, .invalid = *invalid};
  const std::optional<Sigma> for_all = *sigma;
  const std::vector<Sigma> for_each = *sigmas;
  const Images target = call.target();
  without_gil([&] {
    for_all ? gaussian_blur(call.context(), call.source.views, *for_all, target.views, options)
            : gaussian_blur(call.context(), call.source.views, for_each, target.views, options);
  });
}

void run_box(Call& call, Keyword<"size", Window> size, Keyword<"border", Border> border,
             Keyword<"fill", Fill> fill, Keyword<"alpha", Alpha> alpha,
             OptionalKeyword<"invalid", double> invalid) {
  const BoxOptions options{.border = *border, .fill = *fill, .alpha = *alpha, .invalid = *invalid};
  const Window window = *size;
  const Images target = call.target();
  without_gil([&] { box_blur(call.context(), call.source.views, window, target.views, options); });
}

using Views = std::span<const ImageView>;

void run_median(Call& call, Keyword<"size", Window> size, Keyword<"border", Border> border,
                Keyword<"fill", Fill> fill, OptionalKeyword<"invalid", double> invalid) {
  const RankOptions options{.border = *border, .fill = *fill, .invalid = *invalid};
  const Window window = *size;
  const Images target = call.target();
  without_gil([&] { median(call.context(), call.source.views, window, target.views, options); });
}

// The footprint is empty for a whole window.
template <void (*Operation)(Context&, Views, Window, Views, const RankOptions&)>
void run_extreme(Call& call, const nb::bytes& footprint, Keyword<"size", Window> size,
                 Keyword<"border", Border> border, Keyword<"fill", Fill> fill) {
  const RankOptions options{
      *border, *fill, {static_cast<const std::uint8_t*>(footprint.data()), footprint.size()}};
  const Window window = *size;
  const Images target = call.target();
  without_gil([&] { Operation(call.context(), call.source.views, window, target.views, options); });
}

void run_correlate(const Call& call, const Weights& kernel, const Images& target,
                   Keyword<"size", Window> size, Keyword<"border", Border> border,
                   Keyword<"fill", Fill> fill) {
  const CorrelateOptions options{.border = *border, .fill = *fill};
  const Window window = *size;
  without_gil([&] {
    correlate(call.context(), call.source.views, span_of(kernel), window, target.views, options);
  });
}

void run_separable(const Call& call, const Weights& kernel_x, const Weights& kernel_y,
                   const Images& target, Keyword<"border", Border> border,
                   Keyword<"fill", Fill> fill) {
  const CorrelateOptions options{.border = *border, .fill = *fill};
  without_gil([&] {
    correlate_separable(call.context(), call.source.views, span_of(kernel_x), span_of(kernel_y),
                        target.views, options);
  });
}

void run_sobel(const Call& call, const Images& target, Keyword<"output", Gradient> output,
               Keyword<"size", int> size, Keyword<"border", Border> border,
               Keyword<"fill", Fill> fill) {
  const SobelOptions options{.output = *output, .size = *size, .border = *border, .fill = *fill};
  without_gil([&] { sobel(call.context(), call.source.views, target.views, options); });
}

void run_integral(const Call& call, const Images& target) {
  without_gil([&] { integral(call.context(), call.source.views, target.views); });
}

std::string_view usual_sobel_type(const Call& call, Keyword<"size", int> size) {
  return name_of(sobel_type(array_in(call.array).type, *size));
}

std::string_view usual_integral_type(const Call& call) {
  return name_of(integral_type(array_in(call.array).type));
}

}  // namespace

void bind_filters(nb::module_& module) {
  define(module, "gaussian_blur", run_gaussian);
  define(module, "box_blur", run_box);
  define(module, "median", run_median);
  define(module, "erode", run_extreme<erode>);
  define(module, "dilate", run_extreme<dilate>);
  define(module, "correlate", run_correlate);
  define(module, "correlate_separable", run_separable);
  define(module, "sobel", run_sobel);
  define(module, "sobel_type", usual_sobel_type);
  module.def("integral", run_integral);
  module.def("integral_type", usual_integral_type);
}

}  // namespace subtexel::python
