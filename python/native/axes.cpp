#include "axes.hpp"

namespace subtexel::python {

std::string_view axes_with_channels(nb::handle layout) {
  if (layout.is_none()) return "hwc";
  const std::string_view name = nb::isinstance<nb::str>(layout) ? to_text({"layout", layout}) : "";
  if (name == "hwc") return "hwc";
  if (name == "chw") return "chw";
  raise(PyExc_ValueError, "layout={!r} is unknown; use 'hwc' or 'chw'", layout);
}

std::string_view axes_of(nb::handle name, const Array& array, nb::handle layout) {
  constexpr int kMostChannelsWithoutLayout = 4;
  const std::string_view one = axes_with_channels(layout);
  const std::size_t rank = array.shape.size();
  if (rank < 2 || rank > 4) {
    raise(PyExc_ValueError, "{} has the shape {}; give (H, W), (H, W, C) or a batch (N, H, W, C)",
          name, to_tuple(array.shape));
  }
  if (layout.is_none() && rank > 2 && array.shape.back() > kMostChannelsWithoutLayout) {
    raise(PyExc_ValueError,
          "{} has the shape {}, which would be {} channels; give layout='chw' if the channels come "
          "first, or layout='hwc' if that is right",
          name, to_tuple(array.shape), array.shape.back());
  }
  if (rank == 4) return one == "chw" ? "nchw" : "nhwc";
  return rank == 3 ? one : "hw";
}

}  // namespace subtexel::python
