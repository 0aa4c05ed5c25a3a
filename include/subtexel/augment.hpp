// The colour steps and affine transforms of training recipes, with Pillow's bytes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "subtexel/context.hpp"
#include "subtexel/fill.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// Each is torchvision's function on a Pillow image. The comments say what Step::amount means.
enum class StepKind {
  brightness,    ///< A factor from 0 on, where 1 changes nothing.
  contrast,      ///< The same.
  saturation,    ///< The same.
  sharpness,     ///< The same.
  hue,           ///< The part of a full turn, from -0.5 to 0.5.
  gamma,         ///< The exponent, from 0 on.
  posterize,     ///< The bits that are kept, from 0 to 8.
  solarize,      ///< The first level that is inverted.
  invert,        ///< Nothing.
  autocontrast,  ///< Nothing.
  equalize,      ///< Nothing.
  gray,          ///< Nothing. The image keeps its channels.
  affine,        ///< Nothing; see Step's other fields.
  pillow_blur,   ///< The radius of Pillow's GaussianBlur, from 0 to 1,000.
};

struct Step {
  StepKind kind;
  double amount = 0;
  /// Pillow's (a, b, c, d, e, f): the output's point (x, y) reads the input's point
  /// (a x + b y + c, d x + e y + f). Pixels have their corners at whole numbers.
  std::array<double, 6> coefficients = {1, 0, 0, 0, 1, 0};
  Filter filter = Filter::nearest;  ///< or linear, or cubic
  Fill fill = 0;
};

/// Applies the steps in order to an 8-bit grey or RGB image. The target has the source's shape.
void augment(Context& context, const ImageView& source, const ImageView& target,
             std::span<const Step> steps);

/// `steps` has one list for all images, or one for each. The images may differ in size. On a GPU,
/// the number of launches depends on the longest list, and not on the number of images.
void augment(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, std::span<const std::vector<Step>> steps);

}  // namespace subtexel
