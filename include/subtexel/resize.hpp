#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/fill.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// The resampling filter. `area` weighs each source pixel by how much of it the output covers,
/// `cubic` is Keys's with a = -0.5, `mitchell` has B = C = 1/3, and `lanczos` has three lobes.
enum class Filter { nearest, area, box, linear, hamming, cubic, mitchell, lanczos };

/// What to do when the output's aspect ratio is not the source's.
enum class Fit {
  stretch,  ///< Fills the output, whatever that does to the aspect ratio.
  contain,  ///< Keeps the aspect ratio by making the output smaller: see resized_shape().
  cover,    ///< Keeps the aspect ratio by cutting off both ends of one axis.
  pad,      ///< Keeps the aspect ratio by adding bars of `fill`.
};

enum class Alpha {
  none,      ///< Channels are independent.
  straight,  ///< The last of 2 or 4 channels weights the others, which are not premultiplied.
};

/// Another library whose results to reproduce where they differ from the default. `pillow` is
/// Pillow 12. A filter that the library lacks is refused, and so is a `box` with `opencv` or
/// `torch`.
enum class Match { none, pillow, opencv, torch, pillow13 };

/// A rectangle on pixel edges that may be fractional.
struct Box {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;
};

struct ResizeOptions {
  Filter filter = Filter::cubic;
  /// Widens the filter by the ratio when shrinking.
  bool antialias = true;
  /// Cuts the source first; the filter does not see what lies outside.
  std::optional<Rect> crop = std::nullopt;
  /// The region to resize, within the crop; the filter sees the pixels around it.
  std::optional<Box> box = std::nullopt;
  Fit fit = Fit::stretch;
  /// If false, no side of the picture grows. A target larger than the source is then refused,
  /// unless `fit` is Fit::pad.
  bool enlarge = true;
  Fill fill = 0;
  Alpha alpha = Alpha::none;
  /// Decodes sRGB before filtering and encodes it afterwards.
  bool linear_light = false;
  Match match = Match::none;
  /// The value that marks a hole (missing data), such as 0 or NaN. Holes get no weight, and a
  /// result is a hole where less than half of its weight is valid. Padding and a constant border
  /// are holes too, so leave `fill` at 0. Alpha::straight, `linear_light` and the filters with
  /// negative weights (cubic, mitchell and lanczos) are refused.
  std::optional<double> invalid = std::nullopt;
};

/// A size, asked for in one of three ways: width and/or height, scale, or shorter_side.
struct SizeRequest {
  std::optional<int> width = std::nullopt;
  std::optional<int> height = std::nullopt;
  std::optional<double> scale = std::nullopt;
  std::optional<int> shorter_side = std::nullopt;
};

/// The shape of the output that resize() needs to meet `request`. Throws Error unless the size is
/// requested in exactly one way. Fit::cover and Fit::pad need both a width and a height.
Shape resized_shape(Shape source, const SizeRequest& request, const ResizeOptions& options = {});

/// Resizes `source` to the size of `target`. Both are on the context's device, have the same type
/// and channels, and may overlap. Filter::nearest takes any type, and the other filters a pixel
/// type or int16. Throws Error if the crop or the box is empty or leaves the image.
void resize(Context& context, const ImageView& source, const ImageView& target,
            const ResizeOptions& options = {});

/// Resizes each source to its target. Evenly spaced images of one geometry share a launch.
void resize(Context& context, std::span<const ImageView> sources,
            std::span<const ImageView> targets, const ResizeOptions& options = {});

}  // namespace subtexel
