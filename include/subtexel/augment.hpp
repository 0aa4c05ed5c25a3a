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

/// Each step gives the bytes of torchvision's function of that name on a Pillow image. The comments
/// say what Step::amount means. Factors and the exponent are from 0 to 1e6.
enum class StepKind {
  brightness,    ///< A factor: 0 gives black, and 1 changes nothing.
  contrast,      ///< A factor: 0 gives the image's mean grey, and 1 changes nothing.
  saturation,    ///< A factor: 0 gives each pixel's grey, and 1 changes nothing.
  sharpness,     ///< A factor: 0 blurs, 1 changes nothing, and more sharpens.
  hue,           ///< The shift of the hue in full turns, from -0.5 to 0.5.
  gamma,         ///< The exponent that is applied to level / 255.
  posterize,     ///< How many high bits are kept: a whole number from 0 to 8.
  solarize,      ///< The threshold. Levels at or above it are inverted.
  invert,        ///< Unused.
  autocontrast,  ///< Unused. Each channel's range is stretched to 0..255.
  equalize,      ///< Unused. Each channel's histogram is equalised.
  gray,          ///< Unused. The image keeps its number of channels.
  affine,        ///< Unused. This step reads `coefficients`, `filter` and `fill` instead.
  pillow_blur,   ///< The radius of Pillow's GaussianBlur, from 0 to 1,000.
};

/// One step of augment(). Only StepKind::affine uses the fields after `amount`.
struct Step {
  StepKind kind;
  double amount = 0;
  /// Pillow's (a, b, c, d, e, f): the output's point (x, y) reads the input's point
  /// (a x + b y + c, d x + e y + f). Pixels have their corners at whole numbers.
  std::array<double, 6> coefficients = {1, 0, 0, 0, 1, 0};
  /// The interpolation: nearest, linear or cubic.
  Filter filter = Filter::nearest;
  /// The colour of outputs whose point lies outside the input.
  Fill fill = 0;
};

/// Applies the steps in order to a uint8 image of 1 or 3 channels and at most 2^31 pixels. The
/// target has the source's shape and type, and may overlap it. An empty list of steps copies.
/// Throws Error for an amount that is out of range.
void augment(Context& context, const ImageView& source, const ImageView& target,
             std::span<const Step> steps);

/// `steps` has one list for all images, or one for each. The images may differ in size. On a GPU,
/// the number of launches depends on the longest list, and not on the number of images.
void augment(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> targets, std::span<const std::vector<Step>> steps);

}  // namespace subtexel
