#include <fmt/format.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "bindings.hpp"
#include "gil.hpp"
#include "work.hpp"

namespace subtexel::python {
namespace {

using namespace stereo;

void run_match(const Call& left, const Images& right, const Images& target,
               const std::optional<Images>& confidence, const std::optional<Images>& mask,
               const std::optional<Rig>& rig, Keyword<"num_disparities", int> num_disparities,
               Keyword<"min_disparity", int> min_disparity, Keyword<"method", Method> method,
               Keyword<"quality", Quality> quality, OptionalKeyword<"window", int> window,
               Keyword<"fill_holes", bool> fill_holes, Keyword<"p1", int> p1, Keyword<"p2", int> p2,
               Keyword<"uniqueness", int> uniqueness,
               OptionalKeyword<"max_lr_difference", int> max_lr_difference,
               Keyword<"speckle_size", int> speckle_size,
               Keyword<"speckle_range", double> speckle_range, Keyword<"subpixel", bool> subpixel,
               OptionalKeyword<"white", double> white,
               OptionalKeyword<"row_offset", double> row_offset) {
  using Views = std::span<const ImageView>;
  MatchOptions options{.num_disparities = *num_disparities,
                       .min_disparity = *min_disparity,
                       .method = *method,
                       .quality = *quality,
                       .window = *window,
                       .fill_holes = *fill_holes,
                       .p1 = *p1,
                       .p2 = *p2,
                       .uniqueness = *uniqueness,
                       .max_lr_difference = *max_lr_difference,
                       .speckle_size = *speckle_size,
                       .speckle_range = *speckle_range,
                       .subpixel = *subpixel,
                       .masks = mask ? mask->views : Views(),
                       .white = *white,
                       .row_offset = *row_offset};
  const Views lefts = left.source.views;
  const Views confidences = confidence ? confidence->views : Views();
  without_gil([&] {
    if (!rig) return match(left.context(), lefts, right.views, target.views, confidences, options);
    for (std::size_t i = 0; i < lefts.size(); ++i) {
      if (mask && mask->views.size() == lefts.size()) options.masks = {&mask->views[i], 1};
      if (confidences.empty()) {
        rig->match(left.context(), lefts[i], right.views.at(i), target.views.at(i), options);
      } else {
        rig->match(left.context(), lefts[i], right.views.at(i), target.views.at(i), confidences[i],
                   options);
      }
    }
  });
}

std::pair<double, bool> run_misalignment(const Call& left, const Images& right,
                                         Keyword<"num_disparities", int> num_disparities) {
  const MisalignmentOptions options{.num_disparities = *num_disparities};
  const Misalignment found = without_gil([&] {
    return misalignment(left.context(), left.source.views.at(0), right.views.at(0), options);
  });
  return {found.rows, found.swapped};
}

// Checked before the result is allocated.
int volume_depth(Keyword<"num_disparities", int> num_disparities) {
  constexpr int kMostChannels = 1 << 16;
  const int count = *num_disparities;
  if (count >= 1 && count <= kMostChannels) return count;
  throw nb::value_error(
      fmt::format("num_disparities={} is out of range; give 1 to {}", count, kMostChannels)
          .c_str());
}

void run_cost_volume(const Call& left, const Images& right, const Images& target,
                     Keyword<"min_disparity", int> min_disparity, Keyword<"cost", Cost> cost,
                     Keyword<"window", int> window) {
  const CostVolumeOptions options{
      .min_disparity = *min_disparity, .cost = *cost, .window = *window};
  without_gil([&] {
    for (std::size_t i = 0; i < left.source.views.size(); ++i) {
      cost_volume(left.context(), left.source.views[i], right.views.at(i), target.views.at(i),
                  options);
    }
  });
}

}  // namespace

void bind_stereo(nb::module_& module) {
  define(module, "match", run_match);
  define(module, "misalignment", run_misalignment);
  define(module, "volume_depth", volume_depth);
  define(module, "cost_volume", run_cost_volume);
}

}  // namespace subtexel::python
