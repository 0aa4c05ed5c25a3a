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
  /// The search covers `num_disparities` values (1 to kMaxDisparities), from `min_disparity` up.
  int num_disparities = 128;
  int min_disparity = 0;
  Method method = Method::sgm;
  Quality quality = Quality::balanced;
  /// The side of the window that bm sums over, or that sgm's census transform spans. It is odd and
  /// at most 63. Empty means 9.
  std::optional<int> window = std::nullopt;
  /// Unknown pixels take their disparities from known ones nearby. Masked ones stay unknown.
  bool fill_holes = false;
  /// sgm's penalties for a step of one disparity and for a larger one; p1 <= p2 <= 191.
  int p1 = 20;
  int p2 = 140;
  /// By how many percent (0 to 99) the best cost must beat that of every disparity but its
  /// neighbours. 0 accepts any match.
  int uniqueness = 5;
  /// The left-right check: how many pixels the right view's disparity may differ from the left's.
  /// Empty turns the check off.
  std::optional<int> max_lr_difference = 1;
  /// The speckle filter: connected regions of up to this many pixels become unknown.
  int speckle_size = 60;
  /// Neighbouring pixels are in one region if their disparities differ by at most this.
  double speckle_range = 1;
  /// Refines disparities to 1/64 of a pixel.
  bool subpixel = true;
  /// Masks: none, one for all pairs, or one for each. A left pixel whose mask is zero is unknown. A
  /// mask has its pair's size, and one channel of any type.
  std::span<const ImageView> masks = {};
  /// The value of full brightness, where 0 is black. If empty, it is 255 for uint8, and is found
  /// from the pair for other types.
  std::optional<double> white = std::nullopt;
  /// How many rows lower a point appears in the right image than in the left, which may be a
  /// fraction. If empty, it is measured for each pair.
  std::optional<double> row_offset = 0.0;
};

/// Finds the disparity of each pixel of the left image. The images are grey or RGB of a pixel type,
/// and alpha is ignored. `disparity` has their size and one channel of float32, must not overlap
/// them, and gets NaN where it is unknown. The context keeps the working memory for the next call.
void match(Context& context, const ImageView& left, const ImageView& right,
           const ImageView& disparity, const MatchOptions& options = {});

void match(Context& context, std::span<const ImageView> lefts, std::span<const ImageView> rights,
           std::span<const ImageView> disparities, const MatchOptions& options = {});

/// Also writes `confidence`, which has one channel of uint8. It is 0 where no match passed the
/// checks, and otherwise up to 255, the more the surrounding disparities agree.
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

/// Measures the vertical offset between the images of a pair that should be rectified, and whether
/// they are swapped. The call waits for the device, so it cannot be captured in a CUDA graph.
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

/// Writes the matching cost of every pixel at every disparity. `volume` is float32 with the images'
/// size, and its channel c is for the disparity min_disparity + c. A planar volume is fastest.
/// Costs are summed over the images' channels, and all borders replicate. The volume must not
/// overlap the images.
void cost_volume(Context& context, const ImageView& left, const ImageView& right,
                 const ImageView& volume, const CostVolumeOptions& options = {});

}  // namespace subtexel::stereo
