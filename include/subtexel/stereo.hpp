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
  best,      ///< sgm matches the right view too, and a colour-weighted median follows.
};

struct MatchOptions {
  int num_disparities = 128;
  int min_disparity = 0;
  Method method = Method::sgm;
  Quality quality = Quality::balanced;
  /// An odd side, up to 63, and 9 if empty: of bm's sums, or of what sgm's census spans.
  std::optional<int> window = std::nullopt;
  /// Unknown pixels take their disparities from known ones nearby. Masked ones stay unknown.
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
  /// None, one for all pairs, or one for each. A left pixel whose mask is zero is unknown.
  std::span<const ImageView> masks = {};
  /// The value of full brightness, where 0 is black. If empty, it is 255 for uint8, and is found
  /// from the pair for other types.
  std::optional<double> white = std::nullopt;
  /// How many rows lower the right image shows a point. If empty, it is measured for each pair.
  std::optional<double> row_offset = 0.0;
};

/// The images are grey or RGB, and alpha is ignored. `disparity` is float32 with one channel, and
/// gets NaN where it is unknown. The context keeps the working memory for the next call.
void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const MatchOptions& options = {});

void match(Context& context, std::span<const ImageView> lefts, std::span<const ImageView> rights,
           std::span<const ImageView> disparities, const MatchOptions& options = {});

/// `confidence` is uint8 with one channel. It gets 0 where no match passed the checks, and up to
/// 255 where the pixels around agree.
void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const ImageView& confidence,
           const MatchOptions& options = {});

void match(Context& context, std::span<const ImageView> lefts, std::span<const ImageView> rights,
           std::span<const ImageView> disparities, std::span<const ImageView> confidences,
           const MatchOptions& options);

struct MisalignmentOptions {
  /// Disparities this far to either side of 0 are tried.
  int num_disparities = 128;
};

struct Misalignment {
  /// What MatchOptions::row_offset should be. It is NaN if the pair has too little texture, or no
  /// common offset of under 8 rows.
  double rows;
  /// Whether most disparities are negative, as when the right image is given first.
  bool swapped;
};

/// Measures a pair that should be rectified. It waits for the context's device.
Misalignment misalignment(Context& context, const ImageView& left, const ImageView& right,
                          const MisalignmentOptions& options = {});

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
