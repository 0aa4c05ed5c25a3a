// Matching a rectified pair. The left pixel x lies at x - d in the right image. The two images have
// one size, type and number of channels.
#pragma once

#include <optional>
#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel::stereo {

inline constexpr int kMaxDisparities = 1024;

enum class Method {
  sgm,  ///< Semi-global matching.
  bm,   ///< Sums of absolute differences over a window.
};

enum class Quality {
  fast,      ///< sgm leaves out the upward path.
  balanced,  ///< sgm has four paths.
  best,      ///< A colour-weighted median follows.
};

struct MatchOptions {
  int num_disparities = 128;
  int min_disparity = 0;
  Method method = Method::sgm;
  Quality quality = Quality::balanced;
  /// An odd side, up to 63: of bm's sums (9 if empty), or of what sgm's census spans (5).
  std::optional<int> window = std::nullopt;
  /// An unknown pixel takes the smaller of the nearest known ones in its row.
  bool fill_holes = false;
  /// sgm's penalties for a step of one disparity and for a larger one; p1 <= p2 <= 191.
  int p1 = 20;
  int p2 = 140;
  /// By how many percent a match must beat all but its neighbours; 0 accepts any.
  int uniqueness = 5;
  /// How far the right view's disparity may be from the left's; empty accepts any.
  std::optional<int> max_lr_difference = 1;
  /// Regions of up to this many pixels become unknown.
  int speckle_size = 60;
  /// Neighbours are in one region if their disparities differ by no more.
  double speckle_range = 1;
  bool subpixel = true;
};

/// The images are grey or RGB, and alpha is ignored. `disparity` is float32 with one channel, and
/// gets NaN where it is unknown. The context keeps the working memory for the next call.
void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const MatchOptions& options = {});

void match(Context& context, std::span<const ImageView> lefts, std::span<const ImageView> rights,
           std::span<const ImageView> disparities, const MatchOptions& options = {});

enum class Cost {
  ad,      ///< The absolute difference.
  sd,      ///< The squared difference.
  census,  ///< How many of the 5x5 neighbours are below the centre in one image only.
};

struct CostVolumeOptions {
  int min_disparity = 0;
  Cost cost = Cost::ad;
  /// The odd side of the square over which costs are summed.
  int window = 1;
};

/// `volume` is float32, with a channel for each disparity; planar is fastest. Costs are summed over
/// the images' channels, and all borders replicate.
void cost_volume(Context& context, const ImageView& left, const ImageView& right,
                 const ImageView& volume, const CostVolumeOptions& options = {});

}  // namespace subtexel::stereo
