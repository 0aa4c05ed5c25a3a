// Geometric transforms. Sources and targets have one type and channels, and may overlap.
#pragma once

#include <array>
#include <span>

#include "subtexel/sample.hpp"

namespace subtexel {

/// 3x3, row by row, acting on the column (x, y, 1). An affine one ends in 0, 0, 1.
using Matrix = std::array<double, 9>;

struct WarpOptions {
  /// The matrix maps output points to source points, and not the other way.
  bool inverse = false;
  Filter filter = Filter::linear;
  Border border = Border::constant;
  Fill fill = 0;
  /// Each output pixel averages its footprint in the source.
  bool antialias = false;
  Alpha alpha = Alpha::none;
  Precision precision = Precision::full;
  Fetch fetch = Fetch::automatic;
  /// See ResizeOptions::invalid.
  std::optional<double> invalid = std::nullopt;
};

/// `matrix` maps source points to output points. A singular one is an error.
void warp(Context& context, const ImageView& source, const Matrix& matrix, const ImageView& target,
          const WarpOptions& options = {});

/// One matrix, or one for each image.
void warp(Context& context, std::span<const ImageView> sources, std::span<const Matrix> matrices,
          std::span<const ImageView> targets, const WarpOptions& options = {});

/// The smallest shape that holds all of a rotated image.
Shape rotated_shape(Shape source, double degrees);

/// Counter-clockwise, with the centre of the source on the centre of the target.
void rotate(Context& context, const ImageView& source, double degrees, const ImageView& target,
            const WarpOptions& options = {});

void rotate(Context& context, std::span<const ImageView> sources, double degrees,
            std::span<const ImageView> targets, const WarpOptions& options = {});

/// One angle, or one for each image.
void rotate(Context& context, std::span<const ImageView> sources, std::span<const double> degrees,
            std::span<const ImageView> targets, const WarpOptions& options = {});

/// Each output pixel comes from its point in the source. `inverse` must be off.
void remap(Context& context, const ImageView& source, const Points& points, const ImageView& target,
           const WarpOptions& options = {});

/// One grid of points, or one for each image.
void remap(Context& context, std::span<const ImageView> sources, std::span<const Points> points,
           std::span<const ImageView> targets, const WarpOptions& options = {});

}  // namespace subtexel
