#include "call/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "subtexel/names.hpp"

namespace subtexel::detail {
namespace {

// The sides are whole numbers, except for a fractional box. They are doubles so that they cannot
// overflow before check_within_limit().
struct Size {
  double width;
  double height;
};

Rect crop_of(Shape source, const ResizeOptions& options) {
  const Rect crop = options.crop.value_or(Rect{0, 0, source.width, source.height});
  check_rect("resize: crop", crop, source);
  return crop;
}

Box box_within(Rect crop, const ResizeOptions& options) {
  const double width = crop.right - crop.left;
  const double height = crop.bottom - crop.top;
  const Box box = options.box.value_or(Box{0, 0, width, height});
  const bool inside = box.left >= 0 && box.left < box.right && box.right <= width && box.top >= 0 &&
                      box.top < box.bottom && box.bottom <= height;
  if (!inside) {
    reject(
        "resize: box=({}, {}, {}, {}) is empty or leaves the image; give (left, top, right, "
        "bottom) with 0 <= left < right <= {} and 0 <= top < bottom <= {}",
        box.left, box.top, box.right, box.bottom, width, height);
  }
  return box;
}

Size size_of(Box box) { return {box.right - box.left, box.bottom - box.top}; }

Size with_width(Size source, double width) {
  return {width, rounded_side(source.height * width / source.width)};
}

Size with_height(Size source, double height) {
  return {rounded_side(source.width * height / source.height), height};
}

Size smaller_of(Size a, Size b) {
  return {std::min(a.width, b.width), std::min(a.height, b.height)};
}

Size limited(Size size, Size source, bool enlarge) {
  return enlarge ? size
                 : smaller_of(size, {rounded_side(source.width), rounded_side(source.height)});
}

bool is_wider(Size source, Size frame) {
  return source.width * frame.height > source.height * frame.width;
}

Size inside(Size source, Size frame) {
  return is_wider(source, frame) ? with_width(source, frame.width)
                                 : with_height(source, frame.height);
}

Size covering(Size source, Size frame) {
  return is_wider(source, frame) ? with_height(source, frame.height)
                                 : with_width(source, frame.width);
}

void check_within_limit(Size size) {
  if (size.width <= kMaxSide && size.height <= kMaxSide) return;
  reject("resize: the picture would be {}x{}, past the limit of {} pixels a side; ask for less",
         size.width, size.height, kMaxSide);
}

double checked_side(std::string_view argument, int value) {
  if (value < 1 || value > kMaxSide) {
    reject("resize: {}={} is out of range; give 1 to {}", argument, value, kMaxSide);
  }
  return value;
}

// For requests that keep the aspect ratio, whatever the fit.
Size proportional_size(Size source, const SizeRequest& request) {
  if (request.width) return with_width(source, checked_side("width", *request.width));
  if (request.height) return with_height(source, checked_side("height", *request.height));
  if (request.shorter_side) {
    const double side = checked_side("shorter_side", *request.shorter_side);
    if (source.width <= source.height) {
      return {side, std::max(side, std::floor(side * source.height / source.width))};
    }
    return {std::max(side, std::floor(side * source.width / source.height)), side};
  }
  const double scale = request.scale.value_or(0);
  if (!std::isfinite(scale) || scale <= 0) {
    reject("resize: scale={} is out of range; give a finite number above 0", scale);
  }
  return {rounded_side(source.width * scale), rounded_side(source.height * scale)};
}

// Whether one scale gives both sides of `size`, to within their rounding.
bool keeps_aspect(Size source, Size size) {
  const auto least = [](double side, double source_side) { return (side - 1) / source_side; };
  const auto most = [](double side, double source_side) { return (side + 1) / source_side; };
  return least(size.width, source.width) <= most(size.height, source.height) &&
         least(size.height, source.height) <= most(size.width, source.width);
}

Size scaled_size(Size source, Size frame, const ResizeOptions& options) {
  if (options.fit == Fit::pad) return limited(inside(source, frame), source, options.enlarge);
  const Size allowed = limited(frame, source, options.enlarge);
  if (allowed.width != frame.width || allowed.height != frame.height) {
    reject(
        "resize: the output is {}x{}, larger than the {}x{} source, but enlarge is off; size it "
        "with resized_shape()",
        frame.width, frame.height, source.width, source.height);
  }
  if (options.fit == Fit::contain && !keeps_aspect(source, frame)) {
    reject(
        "resize: fit='contain' keeps the aspect ratio of the {}x{} source, but the output is "
        "{}x{}; size it with resized_shape(), or use fit='pad'",
        source.width, source.height, frame.width, frame.height);
  }
  return options.fit == Fit::cover ? covering(source, frame) : frame;
}

Size scaled_size(Size source, Shape target, const Framing& framing) {
  const Size frame{static_cast<double>(target.width), static_cast<double>(target.height)};
  Size size{};
  if (framing.size) {
    size = {checked_side("sizes", framing.size->width),
            checked_side("sizes", framing.size->height)};
  } else if (framing.shorter_side) {
    size = proportional_size(source, {.shorter_side = framing.shorter_side});
  } else {
    size = scaled_size(source, frame, ResizeOptions{.fit = framing.fit});
  }
  return limited(size, source, framing.enlarge);
}

Box checked_box(Box box) {
  const auto is_sound = [](double begin, double end) {
    return begin >= -kMaxSide && begin < end && end <= kMaxSide;
  };
  if (is_sound(box.left, box.right) && is_sound(box.top, box.bottom)) return box;
  reject(
      "resize: the box ({}, {}, {}, {}) is empty or too far out; give (left, top, right, bottom) "
      "with left < right and top < bottom, all within +-{}",
      box.left, box.top, box.right, box.bottom, kMaxSide);
}

Axis centred_axis(int source_size, double begin, double end, double scaled, int frame) {
  const int scaled_size = static_cast<int>(scaled);
  const int size = std::min(scaled_size, frame);
  return {source_size, begin, end, scaled_size, (scaled_size - size) / 2, size};
}

}  // namespace

Geometry geometry_of(Shape source, Shape target, const ResizeOptions& options) {
  const Rect crop = crop_of(source, options);
  const Box box = box_within(crop, options);
  const Size frame{static_cast<double>(target.width), static_cast<double>(target.height)};
  const Size scaled = scaled_size(size_of(box), frame, options);
  check_within_limit(scaled);
  const Axis x =
      centred_axis(crop.right - crop.left, box.left, box.right, scaled.width, target.width);
  const Axis y =
      centred_axis(crop.bottom - crop.top, box.top, box.bottom, scaled.height, target.height);
  const int left = (target.width - x.size) / 2;
  const int top = (target.height - y.size) / 2;
  return {crop, {left, top, left + x.size, top + y.size}, x, y};
}

Placed placed_by(Shape source, Shape target, const Framing& framing) {
  const Rect crop = crop_of(source, {.crop = framing.crop});
  const Box box = framing.box ? checked_box(*framing.box) : box_within(crop, {});
  const Size scaled = scaled_size(size_of(box), target, framing);
  check_within_limit(scaled);
  const auto corner = [&](double side, int frame) {
    if (framing.anchor == Anchor::top_left) return 0;
    const double half = (side - frame) / 2;
    if (!framing.size && !framing.shorter_side) return -static_cast<int>(half);
    const double even = half < 0 ? std::trunc(half) : std::nearbyint(half);
    return -static_cast<int>(framing.rounding == CropRounding::even ? even : std::floor(half));
  };
  return {crop,
          box,
          {static_cast<int>(scaled.width), static_cast<int>(scaled.height)},
          corner(scaled.width, target.width),
          corner(scaled.height, target.height)};
}

Geometry geometry_of(const Placed& placed, Shape target) {
  const auto visible = [](Axis axis, int corner, int frame) {
    // The first output whose centre is at `position` or past it, within the frame.
    const auto output_from = [&](double position) {
      const double output = std::ceil((position - axis.begin) / axis.ratio() - 0.5);
      const double in_frame = std::clamp<double>(output, -corner, frame - corner);
      return static_cast<int>(std::clamp<double>(in_frame, 0, axis.scaled_size));
    };
    axis.offset = output_from(0);
    axis.size = output_from(axis.source_size) - axis.offset;
    return axis;
  };
  const auto& [crop, box, size, left, top] = placed;
  const Axis x =
      visible({crop.right - crop.left, box.left, box.right, size.width}, left, target.width);
  const Axis y =
      visible({crop.bottom - crop.top, box.top, box.bottom, size.height}, top, target.height);
  if (x.size == 0 || y.size == 0) return {crop, {}, {}, {}};
  return {crop,
          {left + x.offset, top + y.offset, left + x.offset + x.size, top + y.offset + y.size},
          x,
          y};
}

Interval source_under(const Axis& axis) {
  // The widest filter is OpenCV's Lanczos. Pillow's float32 edges are up to 2^-23 of a side off.
  constexpr double kMostSupport = 4;
  const double reach =
      kMostSupport * std::max(axis.ratio(), 1.0) + 1 + 0x1p-22 * std::max(axis.end, -axis.begin);
  const auto edge = [&](int output, double margin) {
    const double position = axis.begin + (axis.offset + output) * axis.ratio() + margin;
    return static_cast<int>(std::clamp<double>(position, 0, axis.source_size));
  };
  const int first = edge(0, -reach);
  return {first, edge(axis.size, reach) - first};
}

Rect source_under(const Geometry& geometry) {
  const Rect& crop = geometry.crop;
  if (geometry.x.size == 0) return {crop.left, crop.top, crop.left + 1, crop.top + 1};
  const Interval columns = source_under(geometry.x);
  const Interval rows = source_under(geometry.y);
  return {crop.left + columns.first, crop.top + rows.first, crop.left + columns.end(),
          crop.top + rows.end()};
}

Shape requested_shape(Shape source, const SizeRequest& request, const ResizeOptions& options) {
  check_shape(source);
  check_known(options.fit);
  const int ways = static_cast<int>(request.width || request.height) +
                   static_cast<int>(request.scale.has_value()) +
                   static_cast<int>(request.shorter_side.has_value());
  if (ways != 1) {
    reject("resize: {}; give width and/or height, or scale, or shorter_side",
           ways == 0 ? "no size was given" : "the size was given in more than one way");
  }
  const Size region = size_of(box_within(crop_of(source, options), options));
  Size size{};
  if (request.width && request.height) {
    size = {checked_side("width", *request.width), checked_side("height", *request.height)};
    if (options.fit == Fit::contain) size = inside(region, size);
  } else if (options.fit == Fit::cover || options.fit == Fit::pad) {
    reject("resize: fit='{}' needs a frame; give both width and height", name_of(options.fit));
  } else {
    size = proportional_size(region, request);
  }
  if (options.fit != Fit::pad) size = limited(size, region, options.enlarge);
  check_within_limit(size);
  return {static_cast<int>(size.width), static_cast<int>(size.height), source.channels};
}

}  // namespace subtexel::detail
