#include "subtexel/points.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "call/points.hpp"
#include "subtexel/names.hpp"

namespace subtexel {
namespace {

Shape row_of(std::span<const Point> points) {
  return {static_cast<int>(std::min<std::size_t>(points.size(), kMaxSide + 1)), 1, 2};
}

}  // namespace

Points::Points(const ImageView& view) : view_(view), is_float64_(false) {
  if (view.type() == Type::float32) return;
  detail::fail(ErrorCode::unsupported_type, "the points are {}; give float32 or float64",
               name_of(view.type()));
}

Points::Points(std::span<const Point> points)
    : Points(reinterpret_cast<const double*>(points.data()), row_of(points),
             {0, sizeof(Point), sizeof(double)}) {}

Points::Points(const double* data, Shape shape, Strides strides)
    : view_(ImageView::strided(data, Type::float32, shape, strides)), is_float64_(true) {
  const detail::Batch grid = detail::batch_of(view_);
  const Strides used{shape.height > 1 ? grid.row_stride : 0,
                     shape.width > 1 ? grid.pixel_stride : 0};
  if (detail::is_multiple(data, used, 8) && (shape.channels == 1 || strides.channel % 8 == 0))
    return;
  detail::reject(
      "the pointer and strides (row {}, pixel {}, channel {}) of float64 points must be "
      "multiples of 8 bytes; copy them to aligned memory",
      strides.row, strides.pixel, strides.channel);
}

Points Points::on(Device device) const {
  Points points = *this;
  points.view_ = view_.on(device);
  return points;
}

}  // namespace subtexel
