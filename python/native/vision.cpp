// Histograms, thresholds, edges, pyramids and regions.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "base/option_limits.hpp"
#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

using Views = std::span<const ImageView>;

int checked_bins(Keyword<"bins", int> bins) {
  const int count = *bins;
  if (count >= 1 && count <= detail::kMaxBins) return count;
  raise(PyExc_ValueError, "histogram: bins={} is out of range; give 1 to {}", count,
        detail::kMaxBins);
}

void run_histogram(const Call& call, const Images& counts, const std::vector<Images>& masks,
                   OptionalKeyword<"range", Domain> range) {
  const HistogramOptions options{*range, masks.empty() ? Views() : masks.front().views};
  without_gil([&] { histogram(call.context(), call.source.views, counts.views, options); });
}

void run_threshold(Call& call, Keyword<"level", double> level, Keyword<"invert", bool> invert) {
  const double number = *level;
  const ThresholdOptions options{*invert};
  const Images target = call.target({}, {}, "uint8");
  without_gil([&] { threshold(call.context(), call.source.views, number, target.views, options); });
}

void run_otsu(Call& call, Keyword<"invert", bool> invert) {
  const ThresholdOptions options{*invert};
  const Images target = call.target({}, {}, "uint8");
  without_gil([&] { threshold_otsu(call.context(), call.source.views, target.views, options); });
}

void run_adaptive(Call& call, Keyword<"size", Window> size, Keyword<"offset", double> offset,
                  Keyword<"invert", bool> invert) {
  const Window window = *size;
  const double less = *offset;
  const ThresholdOptions options{*invert};
  const Images target = call.target({}, {}, "uint8");
  without_gil([&] {
    threshold_adaptive(call.context(), call.source.views, window, less, target.views, options);
  });
}

void run_clahe(Call& call, Keyword<"clip", double> clip, Keyword<"tiles", Window> tiles) {
  const ClaheOptions options{*clip, *tiles};
  const Images target = call.target();
  without_gil([&] { clahe(call.context(), call.source.views, target.views, options); });
}

void run_canny(const Call& call, const Images& target, Keyword<"low", double> low,
               Keyword<"high", double> high, Keyword<"size", int> size, Keyword<"l2", bool> l2) {
  const double weak = *low;
  const double strong = *high;
  const CannyOptions options{*size, *l2};
  without_gil(
      [&] { canny(call.context(), call.source.views, weak, strong, target.views, options); });
}

void run_bilateral(Call& call, const std::vector<Images>& guides, Keyword<"size", int> size,
                   Keyword<"sigma_color", double> sigma_color,
                   Keyword<"sigma_space", double> sigma_space,
                   OptionalKeyword<"invalid", double> invalid) {
  const int side = *size;
  const double colour = *sigma_color;
  const double space = *sigma_space;
  const BilateralOptions options{guides.empty() ? Views() : guides.front().views, *invalid};
  const Images target = call.target();
  without_gil([&] {
    bilateral(call.context(), call.source.views, side, colour, space, target.views, options);
  });
}

std::vector<Size> pyramid_sizes(const Call& call, Keyword<"levels", int> levels) {
  const int count = *levels;
  pyramid_shape(call.source.shape, std::max(count, INT32_MIN + 1) - 1);
  std::vector<Size> sizes;
  for (int level = 0; level < count; ++level) {
    const Shape shape = pyramid_shape(call.source.shape, level);
    sizes.emplace_back(shape.width, shape.height);
  }
  return sizes;
}

void run_pyramid(const Call& call, const std::vector<Images>& levels) {
  std::vector<ImageView> targets;
  for (const Images& level : levels)
    targets.insert(targets.end(), level.views.begin(), level.views.end());
  without_gil([&] { pyramid(call.context(), call.source.views, targets); });
}

void run_label(Call& call, Keyword<"connectivity", int> connectivity) {
  const LabelOptions options{*connectivity};
  const Images target = call.target({}, {}, "int32");
  without_gil([&] { label(call.context(), call.source.views, target.views, options); });
}

using Table = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

// For each image, a row for each region: its area, its box and its centroid.
std::vector<Table> measure_regions(const Call& call) {
  constexpr std::size_t kColumns = 7;
  std::vector<Table> tables;
  for (const ImageView& labels : call.source.views) {
    std::vector<Region> found;
    without_gil([&] { found = regions(call.context(), labels); });
    auto* values = new std::vector<double>();
    const nb::capsule owner(
        values, [](void* owned) noexcept { delete static_cast<std::vector<double>*>(owned); });
    values->reserve(kColumns * found.size() + 1);
    for (const auto& [area, box, x, y] : found) {
      values->insert(values->end(), {double(area), double(box.left), double(box.top),
                                     double(box.right), double(box.bottom), x, y});
    }
    tables.push_back(Table(values->data(), {found.size(), kColumns}, owner));
  }
  return tables;
}

// The source may be on the host.
void copy_image(const Work& work, const Images& source, const Images& target) {
  without_gil([&] { copy(work.context(), source.views.at(0), target.views.at(0)); });
}

}  // namespace

void bind_vision(nb::module_& module) {
  define(module, "checked_bins", checked_bins);
  define(module, "histogram", run_histogram);
  define(module, "threshold", run_threshold);
  define(module, "threshold_otsu", run_otsu);
  define(module, "threshold_adaptive", run_adaptive);
  define(module, "clahe", run_clahe);
  define(module, "canny", run_canny);
  define(module, "bilateral", run_bilateral);
  define(module, "pyramid_sizes", pyramid_sizes);
  module.def("pyramid", run_pyramid);
  define(module, "label", run_label);
  module.def("regions", measure_regions);
  module.def("copy_image", copy_image);
}

}  // namespace subtexel::python
