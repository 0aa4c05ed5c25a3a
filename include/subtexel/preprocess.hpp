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
  /// Resizes the shorter side to this, and then crops or pads to the target's size, by default
  /// about the centre. It cannot be combined with `fit`.
  std::optional<int> shorter_side = std::nullopt;
  CropRounding crop_rounding = CropRounding::even;
  Filter filter = Filter::linear;
  bool antialias = true;
  Match match = Match::none;
  Fit fit = Fit::stretch;
  /// The padding's colour, in the target's format and the source's units. It is normalised like any
  /// pixel.
  Fill fill = 0;
  /// Empty, or for each image an optional rectangle that is cut out before resizing.
  std::vector<std::optional<Rect>> crops = {};
  /// Empty, or for each image whether to mirror it left to right.
  std::vector<bool> flips = {};
  Format source = Format::rgb;
  /// The format of the results: gray, rgb, bgr, rgba or bgra.
  Format target = Format::rgb;
  YuvMatrix matrix = YuvMatrix::bt709;
  YuvRange range = YuvRange::limited;
  /// `mean` and `std` are in units where white is 1. Each has one value, or one for each of the
  /// target's channels, or is empty, which means 0 and 1 respectively. `std` must not be 0.
  std::vector<double> mean = {};
  std::vector<double> std = {};
  /// Empty, or for each image the width and height that it is resized to before `anchor` places it
  /// in the target. It cannot be combined with `shorter_side` or `fit`.
  std::vector<Shape> sizes = {};
  Anchor anchor = Anchor::center;
  /// If this is off, no side of a picture grows, and the rest of its target is padding.
  bool enlarge = true;
  /// Empty, or for each image a list of regions, in the coordinates of its crop. Each box gives one
  /// result, so there is a target for each box, in order. The part of a box outside the crop is
  /// padding.
  std::vector<std::vector<Box>> boxes = {};
  /// Pads with `mean`, which normalises to 0, in place of `fill`.
  bool fill_with_mean = false;
  /// Takes any number of channels as they are, and ignores `source` and `target`.
  bool keep_channels = false;
};

/// Converts, crops, resizes and flips each source, and writes (x / white - mean) / std to its
/// target, where white is 255 for uint8, 65535 for uint16 and 1 for floats. The result equals that
/// of the separate steps, which a GPU fuses for most formats.
///
/// Sources have any sizes, and all have the same pixel type. Targets have one shape and one type,
/// which is a pixel type or bfloat16, in any layout. An integer target is not normalised. A target
/// must not overlap a source.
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

  /// The same mapping as a matrix for warp(), whose coordinates are those of the pixels' centres.
  [[nodiscard]] Matrix matrix() const;
};

/// Where resize() and preprocess() put the picture for this `fit`.
Placement placement(Shape source, Shape target, Fit fit);

/// Where preprocess() puts the picture, for options that describe one image and at most one box.
Placement placement_in(Shape source, Shape target, const PreprocessOptions& options);

}  // namespace subtexel
