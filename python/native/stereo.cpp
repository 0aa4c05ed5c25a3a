#include <fmt/core.h>

#include "arrays.hpp"
#include "bindings.hpp"

namespace subtexel::python {
namespace {

using namespace stereo;

// The arguments come as tuples, in the order of the fields.
void run_match(Context& context, const Images& left, const Images& right, const Images& target,
               const nb::tuple& values) {
  const MatchOptions options{
      .num_disparities = to_int({"num_disparities", values[0]}),
      .min_disparity = to_int({"min_disparity", values[1]}),
      .method = to_enum<Method>({"method", values[2]}),
      .quality = to_enum<Quality>({"quality", values[3]}),
      .window = unless_none(to_int, {"window", values[4]}),
      .fill_holes = to_bool({"fill_holes", values[5]}),
      .p1 = to_int({"p1", values[6]}),
      .p2 = to_int({"p2", values[7]}),
      .uniqueness = to_int({"uniqueness", values[8]}),
      .max_lr_difference = unless_none(to_int, {"max_lr_difference", values[9]}),
      .speckle_size = to_int({"speckle_size", values[10]}),
      .speckle_range = to_double({"speckle_range", values[11]}),
      .subpixel = to_bool({"subpixel", values[12]})};
  const nb::gil_scoped_release released;
  match(context, left.views, right.views, target.views, options);
}

// Checked before the result is allocated.
int volume_depth(nb::handle num_disparities) {
  constexpr int kMostChannels = 1 << 16;
  const int count = to_int({"num_disparities", num_disparities});
  if (count >= 1 && count <= kMostChannels) return count;
  throw nb::value_error(
      fmt::format("num_disparities={} is out of range; give 1 to {}", count, kMostChannels)
          .c_str());
}

void run_cost_volume(Context& context, const Images& left, const Images& right,
                     const Images& target, const nb::tuple& values) {
  const CostVolumeOptions options{.min_disparity = to_int({"min_disparity", values[0]}),
                                  .cost = to_enum<Cost>({"cost", values[1]}),
                                  .window = to_int({"window", values[2]})};
  const nb::gil_scoped_release released;
  for (std::size_t i = 0; i < left.views.size(); ++i)
    cost_volume(context, left.views[i], right.views.at(i), target.views.at(i), options);
}

}  // namespace

void bind_stereo(nb::module_& module) {
  module.def("match", run_match);
  module.def("volume_depth", volume_depth, nb::arg().none());
  module.def("cost_volume", run_cost_volume);
}

}  // namespace subtexel::python
