// Geometric transforms. A source and its target have the same type and channels, and may overlap.
// The type is a pixel type or int16, or any type for Filter::nearest without antialiasing. The
// centre of the top left pixel is (0, 0).
#pragma once

#include <array>
#include <span>

#include "subtexel/sample.hpp"

namespace subtexel {

/// 3x3, row by row, acting on the column (x, y, 1). An affine one ends in 0, 0, 1.
using Matrix = std::array<double, 9>;

struct WarpOptions {
  /// If true, the matrix maps output points to source points, and rotate() turns clockwise.
  bool inverse = false;
  /// The interpolation: nearest, linear, cubic or lanczos.
  Filter filter = Filter::linear;
  Border border = Border::constant;
  Fill fill = 0;
  /// If true, each output pixel is the average of the area that it covers in the source.
  bool antialias = false;
  Alpha alpha = Alpha::none;
  Precision precision = Precision::full;
  Fetch fetch = Fetch::automatic;
  /// See ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// Applies an affine or perspective transform. `matrix` maps source points to output points. Throws
/// Error if it is singular or not finite.
void warp(Context& context, const ImageView& source, const Matrix& matrix, const ImageView& target,
          const WarpOptions& options = {});

/// `matrices` holds one matrix for all images, or one for each.
void warp(Context& context, std::span<const ImageView> sources, std::span<const Matrix> matrices,
          std::span<const ImageView> targets, const WarpOptions& options = {});

/// The smallest shape that holds all of a rotated image.
Shape rotated_shape(Shape source, double degrees);

/// Rotates counter-clockwise by a finite angle, and puts the centre of the source on the centre of
/// the target. rotated_shape() gives a target that cuts nothing off.
void rotate(Context& context, const ImageView& source, double degrees, const ImageView& target,
            const WarpOptions& options = {});

void rotate(Context& context, std::span<const ImageView> sources, double degrees,
            std::span<const ImageView> targets, const WarpOptions& options = {});

/// `degrees` holds one angle for all images, or one for each.
void rotate(Context& context, std::span<const ImageView> sources, std::span<const double> degrees,
            std::span<const ImageView> targets, const WarpOptions& options = {});

/// Sets each output pixel to the source's value at the corresponding one of `points`. The points
/// have the target's size, and must not overlap it. Throws Error if `options.inverse` is set.
void remap(Context& context, const ImageView& source, const Points& points, const ImageView& target,
           const WarpOptions& options = {});

/// `points` holds one grid for all images, or one for each.
void remap(Context& context, std::span<const ImageView> sources, std::span<const Points> points,
           std::span<const ImageView> targets, const WarpOptions& options = {});

}  // namespace subtexel
