// The stereo engine: matching, cost volumes and reprojection. Batches are single images on the
// context's device, and do not overlap.
//
// All of the matcher's planes are mirrored: their column u is the images' column width - 1 - u. A
// pixel has a cell for each disparity, and cell i of the left u meets column u + i of a right
// plane. So the cells of a pixel, and what they meet, both lie in rising order.
#pragma once

#include <functional>

#include "base/pixel_bits.hpp"
#include "base/plane.hpp"
#include "gpu/grid.hpp"
#include "subtexel/stereo.hpp"

namespace subtexel::detail::matching {

/// A cell's index in 1/64, or kUnknown.
using Disparity = std::uint16_t;
inline constexpr int kSubpixels = 64;
inline constexpr Disparity kUnknown = 0xFFFF;

/// The highest cost of one cell: twice the 24 bits of a census, and the slopes' share.
inline constexpr int kMostSlopeCost = 16;
inline constexpr int kMostCost = 2 * 24 + kMostSlopeCost;
/// Stands for a pixel outside the right image. Its cost neither attracts nor repels a match.
inline constexpr std::uint32_t kOutside = 0;
inline constexpr int kOutsideCost = 22;

/// Above any cell's total cost. Cells past the last have this.
inline constexpr int kNoTotal = 0x7FFF;
/// A key is a total << 16 | its cell's index.
inline constexpr std::uint32_t kNoKey = 0x7FFFFFFF;

/// The kernels may run this far past a row's last pixel.
inline constexpr int kOverrun = 32;

/// What the pair's finite values span.
struct Range {
  std::uint32_t magnitude_bits;  ///< of a float32
  std::uint32_t has_negative;
};

/// How a device holds the cells.
struct Volumes {
  int cell_pitch;  ///< cells for each pixel, with padding
  int reach;       ///< the most cells that a kernel touches for a pixel
  std::int64_t bytes;
};

struct MatchJob {
  Batch left;
  Batch right;
  Batch target;
  int width;
  int height;
  int cells;
  int first_disparity;
  stereo::Method method;
  stereo::Quality quality;
  int radius;  ///< of the window
  int p1;
  int p2;
  gpu::Divisor rival_percent;  ///< 100 - uniqueness
  int max_lr_difference;
  int speckle_size;
  int speckle_range;  ///< in 1/64
  bool subpixel;
  bool fill_holes;
  Volumes volumes;

  Range* range;
  Plane<std::uint16_t> left_levels;  ///< with a margin
  Plane<std::uint16_t> right_levels;
  Plane<std::uint32_t> colours;

  Plane<std::uint32_t> left_features;
  Plane<std::uint32_t> right_features;
  Plane<std::uint8_t> p2_across;  ///< between u - 1 and u
  Plane<std::uint8_t> p2_down;    ///< between y - 1 and y
  std::uint8_t* volume_memory;

  Plane<std::uint8_t> left_slopes;
  Plane<std::uint8_t> right_slopes;

  Plane<std::uint8_t> is_unique;
  Plane<std::uint32_t> right_keys;  ///< the least of the cells that meet each right pixel
  PixelBits regions;

  // The result of each stage. One that is off shares the plane before it.
  Plane<Disparity> chosen;
  Plane<Disparity> smoothed;
  Plane<Disparity> checked;
  Plane<Disparity> despeckled;
  Plane<Disparity> filled;
  Plane<Disparity> refined;

  [[nodiscard]] SUBTEXEL_SHARED Rect image() const { return {0, 0, width, height}; }
  /// With all the columns that cells meet.
  [[nodiscard]] SUBTEXEL_SHARED Rect right_area() const {
    return {0, 0, width + kOverrun + volumes.reach, height};
  }
  [[nodiscard]] SUBTEXEL_SHARED bool has_upward_path() const {
    return quality != stereo::Quality::fast;
  }
};

/// The options have been checked. The volumes and planes are left to run_job().
MatchJob match_job_for(const Batch& left, const Batch& right, const Batch& disparity,
                       const stereo::MatchOptions& options);

struct CostJob {
  Batch left;
  Batch right;
  Batch volume;  ///< a channel for each disparity
  int first_disparity;
  stereo::Cost cost;
  Plane<std::uint32_t> left_words = {};  ///< the channels, one below the other
  Plane<std::uint32_t> right_words = {};
};

}  // namespace subtexel::detail::matching

namespace subtexel::detail {

struct ReprojectJob {
  Batch disparity;
  Batch target;  ///< z alone, or x, y and z
  double q[16];
};

class ContextState;

/// A step that is another engine's work, which the caller supplies.
using FilterStep = std::function<void(const Batch& source, const Batch& target)>;

/// The same for the regions engine: it clears the regions of 4 neighbours with up to that many
/// pixels.
using SieveStep = std::function<void(const PixelBits& bits, int most_dropped)>;

/// `median` takes the 3x3 median of one channel of uint16, with a replicated border.
void run_job(ContextState& state, const matching::MatchJob& job, const FilterStep& median,
             const SieveStep& sieve);

/// `sum_windows` sums planes of float32 costs over their windows. It is empty for a window of 1.
void run_job(ContextState& state, matching::CostJob job, const FilterStep& sum_windows);

void run_job(ContextState& state, const ReprojectJob& job);

}  // namespace subtexel::detail
