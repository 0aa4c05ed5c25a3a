#pragma once

#include <optional>
#include <span>

#include "subtexel/view.hpp"

namespace subtexel {

/// A position in an image, in pixels. The centre of the top left pixel is (0, 0).
struct Point {
  double x = 0;
  double y = 0;
};

/// A grid of points that somebody else owns: x and y as two channels, or x alone for lookup().
/// Points on the host also serve a CUDA context, which uploads them on each call.
class Points {
 public:
  /// Throws Error unless `view` is float32.
  Points(const ImageView& view);
  /// Views the points as a grid of one row, without copying them.
  explicit Points(std::span<const Point> points);
  /// Views float64 points in any layout. The pointer and the strides are multiples of 8 bytes.
  Points(const double* data, Shape shape, Strides strides);

  /// See ImageView::on().
  [[nodiscard]] Points on(Device device) const;

  [[nodiscard]] const void* data() const { return view_.data(); }
  [[nodiscard]] bool is_float64() const { return is_float64_; }
  [[nodiscard]] Shape shape() const { return view_.shape(); }
  [[nodiscard]] Strides strides() const { return view_.strides(); }
  [[nodiscard]] std::optional<Device> device() const { return view_.device(); }

 private:
  ImageView view_;
  bool is_float64_;
};

}  // namespace subtexel
