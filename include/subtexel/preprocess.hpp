#pragma once

#include <optional>
#include <span>
#include <vector>

#include "subtexel/frame.hpp"
#include "subtexel/resize.hpp"
#include "subtexel/warp.hpp"

namespace subtexel {

/// Where a centre crop starts when it cuts `d` pixels off.
enum class CropRounding {
  even,   ///< At d / 2, rounded half to even, as in torchvision.
  floor,  ///< At d / 2, rounded down, as in CLIP's processor.
};

/// Where a picture lies in a frame of another size.
enum class Anchor {
  center,
  top_left,  ///< It is padded or cut on the right and below.
};

struct PreprocessOptions {
  /// Resizes the shorter side to this, and then crops or pads the centre to the target's size.
  std::optional<int> shorter_side = std::nullopt;
  CropRounding crop_rounding = CropRounding::even;
  Filter filter = Filter::linear;
  bool antialias = true;
  Match match = Match::none;
  Fit fit = Fit::stretch;
  /// In the target's format and the source's units. It is normalised like any pixel.
  Fill fill = 0;
  /// None, or one for each image.
  std::vector<std::optional<Rect>> crops = {};
  /// None, or for each image whether to mirror it left to right.
  std::vector<bool> flips = {};
  Format source = Format::rgb;
  /// gray, rgb, bgr, rgba or bgra.
  Format target = Format::rgb;
  YuvMatrix matrix = YuvMatrix::bt709;
  YuvRange range = YuvRange::limited;
  /// None, one, or one for each of the target's channels.
  std::vector<double> mean = {};
  std::vector<double> std = {};
  /// None, or for each image the width and height that its picture is resized to.
  std::vector<Shape> sizes = {};
  Anchor anchor = Anchor::center;
  /// If this is off, no side of a picture grows, and the rest of its target is padding.
  bool enlarge = true;
  /// None, or for each image the boxes of its crop that become results, in their order. There is
  /// then a target for each box. What lies outside the crop is padding.
  std::vector<std::vector<Box>> boxes = {};
  /// Pads with `mean`, which normalises to 0, in place of `fill`.
  bool fill_with_mean = false;
  /// Takes any number of channels as they are, and ignores `source` and `target`.
  bool keep_channels = false;
};

/// Converts, crops, resizes and flips each source, and writes (x / white - mean) / std to its
/// target. The result equals those steps one by one, but no image lies between them on a GPU.
///
/// Sources have any sizes and one type. Targets have one shape and one type, which may be bfloat16,
/// in any layout. An integer target is not normalised. No target overlaps a source.
void preprocess(Context& context, std::span<const Frame> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options = {});

void preprocess(Context& context, std::span<const ImageView> sources,
                std::span<const ImageView> targets, const PreprocessOptions& options = {});

/// A pixel edge x of the source lands at x * scale_x + offset_x in the target, and likewise y. A
/// flip makes scale_x negative.
struct Placement {
  double scale_x = 1;
  double scale_y = 1;
  double offset_x = 0;
  double offset_y = 0;

  /// The same for warp(), whose coordinates are those of the pixels' centres.
  [[nodiscard]] Matrix matrix() const;
};

/// Where resize() and preprocess() put the picture for this `fit`.
Placement placement(Shape source, Shape target, Fit fit);

/// Where preprocess() puts it, for options that describe one image and at most one box.
Placement placement_in(Shape source, Shape target, const PreprocessOptions& options);

}  // namespace subtexel
