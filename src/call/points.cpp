#include "call/points.hpp"

#include "base/fail.hpp"
#include "call/checks.hpp"
#include "call/transfer.hpp"
#include "engines/pointwise/job.hpp"

namespace subtexel::detail {
namespace {

// Views the points as float32. For a float64 grid, the view covers the first 4 bytes of each value.
ImageView view_of(const Points& points) {
  const ImageView view =
      ImageView::strided(points.data(), Type::float32, points.shape(), points.strides());
  const std::optional<Device> device = points.device();
  return device ? view.on(*device) : view;
}

}  // namespace

void check_points(std::string_view operation, const ContextState& state, const Points& points,
                  int axes, Views targets, Views written) {
  const Shape shape = points.shape();
  if (shape.channels != axes) {
    reject("{}: each point has {} values; give {}", operation, shape.channels,
           axes == 2 ? "x and y" : "x alone");
  }
  for (const ImageView& target : targets) {
    if (target.width() == shape.width && target.height() == shape.height) continue;
    reject("{}: the points are {}x{} but the output is {}x{}; give one point for each pixel",
           operation, shape.width, shape.height, target.width(), target.height());
  }
  const ImageView view = view_of(points);
  if (state.locate(view).is_cuda()) {
    check_device(operation, state, "grid of points", {&view, 1}, state.device());
  } else if (state.on_gpu()) {
    check_may_upload(state, "points");
  }
  if (may_overlap({&view, 1}, written)) {
    reject("{}: the output overlaps the points; give it memory of its own", operation);
  }
}

PlacedPoints::PlacedPoints(ContextState& state, const Points& points, Point scale, Point offset) {
  coordinates.float64 = points.is_float64();
  coordinates.one_axis = points.shape().channels == 1;
  coordinates.points = static_cast<const std::uint8_t*>(points.data());
  coordinates.strides = points.strides();
  coordinates.scale = scale;
  coordinates.offset = offset;
  if (state.on_gpu() && !state.locate(view_of(points)).is_cuda()) upload(state, points);
  const bool pairs = !coordinates.float64 && !coordinates.one_axis && scale.x == 1 &&
                     scale.y == 1 && offset.x == 0 && offset.y == 0 &&
                     coordinates.strides.channel == 4 && coordinates.strides.pixel == 8 &&
                     is_multiple(coordinates.points, coordinates.strides, 8);
  coordinates.kind = pairs ? Coordinates::Kind::pairs : Coordinates::Kind::general;
}

// Packs the points into a pageable temporary and uploads that. CUDA has read pageable memory by the
// time the copy's call returns, so the temporary can be freed at once.
void PlacedPoints::upload(ContextState& state, const Points& points) {
  const int words = points.is_float64() ? 2 : 1;
  const Batch given = batch_of(view_of(points));
  Batch shape = given;
  shape.channels *= words;
  ContextState cpu(1);
  const Temporary packed(cpu, shape);
  for (int word = 0; word < words; ++word) {
    Batch from = given;
    Batch to = packed.batch();
    from.data += 4 * word;
    to.data += 4 * word;
    to.channels = given.channels;
    to.channel_stride = 4 * words;
    run_job(cpu, ConvertJob{from, to});
  }
  const Batch& placed = uploaded_.emplace(state, shape).batch();
  detail::upload(state, packed.batch(), placed, {});
  coordinates.points = placed.data;
  coordinates.strides = {placed.row_stride, placed.pixel_stride, 4 * words};
}

}  // namespace subtexel::detail
