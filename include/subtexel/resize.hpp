#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/fill.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

enum class Filter { nearest, area, box, linear, hamming, cubic, mitchell, lanczos };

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

/// Another library to reproduce where it differs. `pillow` is Pillow 12.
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
  /// False keeps the scale at or below 1.
  bool enlarge = true;
  Fill fill = 0;
  Alpha alpha = Alpha::none;
  /// Decodes sRGB before filtering and encodes it afterwards.
  bool linear_light = false;
  Match match = Match::none;
  /// The value of a hole, such as 0 or NaN. Holes weigh nothing, and a result is a hole where less
  /// than half of its weight is valid. All outside the image is a hole, so `fill` stays 0.
  std::optional<double> invalid = std::nullopt;
};

/// A size, asked for in one of three ways: width and/or height, scale, or shorter_side.
struct SizeRequest {
  std::optional<int> width = std::nullopt;
  std::optional<int> height = std::nullopt;
  std::optional<double> scale = std::nullopt;
  std::optional<int> shorter_side = std::nullopt;
};

/// The shape of the output that resize() needs to meet `request`.
Shape resized_shape(Shape source, const SizeRequest& request, const ResizeOptions& options = {});

/// Resizes `source` to the size of `target`. Both are on the context's device, and have the same
/// type and channels. They may overlap.
void resize(Context& context, const ImageView& source, const ImageView& target,
            const ResizeOptions& options = {});

/// Resizes each source to its target. Evenly spaced images of one geometry share a launch.
void resize(Context& context, std::span<const ImageView> sources,
            std::span<const ImageView> targets, const ResizeOptions& options = {});

}  // namespace subtexel
