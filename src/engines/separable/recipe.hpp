// A resize with every option resolved: all that its result depends on, besides the pixels.
#pragma once

#include <cstdint>

#include "subtexel/border.hpp"
#include "subtexel/resize.hpp"

namespace subtexel::detail {

/// Source edges `begin` to `end` are scaled to `scaled_size` pixels, of which `size` are kept,
/// from `offset` on.
struct Axis {
  int source_size = 0;
  double begin = 0;
  double end = 0;
  int scaled_size = 0;
  int offset = 0;
  int size = 0;
  /// If this is positive, the axis keeps its size and is blurred by a Gaussian of this many taps
  /// and of standard deviation `sigma`, in place of the recipe's filter.
  int blur_taps = 0;
  double sigma = 0;

  bool operator==(const Axis&) const = default;

  static Axis unchanged(int size) { return {size, 0, static_cast<double>(size), size, 0, size}; }

  [[nodiscard]] double ratio() const { return (end - begin) / scaled_size; }
  /// Whether each output pixel is one source pixel.
  [[nodiscard]] bool is_copy() const {
    return blur_taps <= 1 && end - begin == scaled_size && begin == static_cast<int>(begin);
  }
};

/// The arithmetic. docs/numerics.md defines each.
enum class Method {
  nearest,
  fixed_point,     ///< 8-bit: integer weights, horizontal pass first, bytes between the passes
  floating_point,  ///< float32: vertical pass first, one rounding
  opencv_linear,   ///< 8-bit: OpenCV's two truncating taps
};

struct Recipe {
  Method method = Method::nearest;
  Filter filter = Filter::nearest;
  Match match = Match::none;
  bool antialias = true;
  bool premultiply = false;  ///< weights colours by alpha on loading, and divides by it on storing
  bool linear_light = false;
  Axis x;
  Axis y;
  Border border = Border::replicate;  ///< of a Gaussian; neither constant nor wrap
  bool has_headroom = false;          ///< see kHeadroom

  bool operator==(const Recipe&) const = default;
};

/// What a resize reads and writes, and how its axes are scaled.
struct Geometry {
  Rect crop;     ///< in the source
  Rect picture;  ///< in the target; the rest is padding. If it is empty, both axes have no size
  Axis x;
  Axis y;
};

/// Throws Error unless the library that `options.match` names supports these options.
void check_match(const ResizeOptions& options);

Recipe recipe_for(const Geometry& geometry, Type type, int channels, const ResizeOptions& options);

/// Pillow 12 shrinks the height first when an image is more than 100 times as tall as wide, and
/// Pillow 13 when it loses more than twice as many rows as columns.
bool goes_vertically_first(const Recipe& recipe);

}  // namespace subtexel::detail
