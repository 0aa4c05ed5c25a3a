// The stereo engine: matching, cost volumes and projection. Batches are single images on the
// context's device, and do not overlap.
//
// All of the matcher's planes are mirrored: column u of a plane is column width - 1 - u of the
// image. A cell is one candidate disparity of one pixel, and cell i stands for first_disparity + i.
// Cell i of the left column u is compared with ("meets") column u + i of the right planes that
// cover right_area(), which are shifted by first_disparity. Because of the mirroring, a pixel's
// cells and the right pixels that they meet both lie at rising addresses.
#pragma once

#include <functional>

#include "base/lens.hpp"
#include "base/pixel_bits.hpp"
#include "base/plane.hpp"
#include "gpu/grid.hpp"
#include "subtexel/stereo.hpp"

// The host unrolls a loop over a pixel's taps too, so that it can vectorise the loop over pixels.
#ifdef __CUDACC__
#define SUBTEXEL_UNROLL_TAPS SUBTEXEL_UNROLL
#else
#define SUBTEXEL_UNROLL_TAPS _Pragma("GCC unroll 49")
#endif

namespace subtexel::detail::matching {

/// A disparity less first_disparity, in 1/64 of a pixel, or kUnknown.
using Disparity = std::uint16_t;
inline constexpr int kSubpixels = 64;
inline constexpr Disparity kUnknown = 0xFFFF;

/// Equiangular line fitting: the offset, in 1/64 of a step, of the tip of a symmetric V through
/// three neighbouring costs. `least` must be the least of them, and strictly below at least one
/// other.
SUBTEXEL_SHARED int subpixel_step(int before, int least, int after) {
  return kSubpixels / 2 * (before - after) / (greater(before, after) - least);
}

inline constexpr int kCensusTaps = 24;
inline constexpr int kMostSlopeCost = 12;
/// The highest cost of one cell: a bit for each tap of the census, and the slopes' share.
inline constexpr int kMostCost = kCensusTaps + kMostSlopeCost;
/// The feature of a pixel that shows nothing, or lies outside the right image.
inline constexpr std::uint32_t kBlind = 0;

/// Greater than any real total cost. It marks the padding after a pixel's last cell.
inline constexpr int kNoTotal = 0x7FFF;
/// A key is (total << 16) | cell, so the least key has the least total, and then the lowest cell.
/// This one stands for no candidate.
inline constexpr std::uint32_t kNoKey = 0x7FFFFFFF;

/// The kernels may run this far past a row's last pixel.
inline constexpr int kOverrun = 32;

/// A value's 16-bit level is (value - black) * gain.
struct LevelScale {
  float black;
  float gain;
};

/// Whether a pixel shows the scene.
enum class Sight : std::uint8_t {
  seen,
  dark,    ///< in or beside a black border
  hidden,  ///< masked, or off the sensor; it stays unknown when holes are filled
  beyond,  ///< outside the image
};

/// How many pixels of a row or a column are dark, from each of its ends.
struct alignas(8) DarkEnds {
  std::int32_t first;
  std::int32_t last;
};

/// One image of a pair. `mask` and `sensor_points` are optional, and have null data if absent.
struct Eye {
  Batch image;
  Mask mask = {};
  /// Each pixel's float32 (x, y) in the unrectified image, which has the same size.
  Batch sensor_points = {};
  bool is_offset = false;  ///< whether the job's row offset applies to it
};

/// The measured vertical offset between the two images, and whether they seem to be swapped.
struct Alignment {
  std::int32_t row_offset;  ///< how far down the right image lies, in 1/64; 0 if not found
  std::int32_t is_found;
  std::int32_t is_swapped;
};

/// Where a patch of the left image is in the right one.
struct alignas(4) PatchShift {
  std::int16_t rows;  ///< in 1/64
  bool is_found;
  bool is_negative;  ///< whether its best disparity is below 0
};

/// The layout of the cost and path volumes, which each device plans for itself.
struct Volumes {
  int cell_pitch;  ///< cells for each pixel, with padding
  int reach;       ///< the most cells that a kernel touches for a pixel
  std::int64_t bytes;
  int stretch;  ///< on a GPU, the pixels of a row that one block chooses for
};

struct MatchJob {
  Eye left;
  Eye right;
  Batch target;
  Batch confidence;  ///< without data, none is written
  int width;
  int height;
  int cells;
  int first_disparity;
  stereo::Method method;
  stereo::Quality quality;
  int radius;         ///< of the window
  int census_margin;  ///< in 16-bit levels: how far below the centre a tap must be
  /// The cost of a cell with a kBlind feature, chosen to neither attract nor repel a match.
  std::uint32_t blind_cost;
  int p1;
  int p2;
  gpu::Divisor rival_percent;  ///< 100 - uniqueness
  bool checks_views;
  int max_lr_difference;  ///< at most the number of cells
  int speckle_size;
  int speckle_range;  ///< in 1/64
  bool subpixel;
  bool fill_holes;
  bool finds_scale;
  bool finds_row_offset;
  LevelScale given_scale;
  int given_row_offset;  ///< in 1/64
  Volumes volumes;

  LevelScale* found_scale;
  Alignment* alignment;
  Plane<std::uint8_t> left_details;
  Plane<std::uint8_t> right_details;
  Plane<std::uint32_t> patch_fits;  ///< a row of cells for each patch
  PatchShift* patch_shifts;

  /// These five planes extend past the image, so that windows need no tests for its edges.
  Plane<std::uint16_t> left_levels;
  Plane<std::uint16_t> right_levels;
  Plane<std::uint16_t> left_soft_levels;
  Plane<std::uint16_t> right_soft_levels;
  Plane<std::uint32_t> colours;
  Plane<DarkEnds> dark_in_rows;  ///< see sight.hpp
  Plane<DarkEnds> dark_in_columns;
  Plane<Sight> left_sight;
  Plane<Sight> right_sight;

  int census_offsets[kCensusTaps];  ///< each tap's offset in a plane of soft levels
  Plane<std::uint32_t> left_features;
  Plane<std::uint32_t> right_features;
  Plane<std::int16_t> left_soft_slopes;  ///< neither is shifted by first_disparity
  Plane<std::int16_t> right_soft_slopes;
  Plane<std::uint8_t> p2_across;  ///< between u - 1 and u
  Plane<std::uint8_t> p2_down;    ///< between y - 1 and y
  std::uint8_t* volume_memory;

  Plane<std::uint8_t> left_slopes;
  Plane<std::uint8_t> right_slopes;

  Plane<std::uint8_t> is_unique;
  Plane<std::uint32_t> right_keys;  ///< the least key of the cells that meet each right pixel
  Plane<Disparity> right_view;      ///< the right image's own disparities, not mirrored
  PixelBits regions;

  // The disparities after each stage. If hole filling or the guided median is off, its plane is the
  // same as the one before it.
  Plane<Disparity> chosen;
  Plane<Disparity> smoothed;
  Plane<Disparity> checked;
  Plane<Disparity> polished;
  Plane<Disparity> filled;
  Plane<Disparity> refined;

  [[nodiscard]] SUBTEXEL_SHARED Rect image() const { return {0, 0, width, height}; }
  /// The area of the shifted right planes, which covers every column that a kernel may read.
  [[nodiscard]] SUBTEXEL_SHARED Rect right_area() const {
    return {0, 0, width + kOverrun + volumes.reach, height};
  }
  [[nodiscard]] SUBTEXEL_SHARED bool has_upward_path() const {
    return quality != stereo::Quality::fast;
  }
  [[nodiscard]] SUBTEXEL_SHARED bool is_sgm() const { return method == stereo::Method::sgm; }
  [[nodiscard]] SUBTEXEL_SHARED bool is_best() const { return quality == stereo::Quality::best; }
  [[nodiscard]] SUBTEXEL_SHARED bool has_right_view() const { return is_sgm() && is_best(); }
  [[nodiscard]] SUBTEXEL_SHARED bool ends_at_polish() const { return !fill_holes && !is_best(); }
};

/// The options have been checked. The volumes and planes are left to run_job().
MatchJob match_job_for(const Eye& left, const Eye& right, const Batch& disparity,
                       const Batch& confidence, const stereo::MatchOptions& options);

/// Measures a pair's Alignment, by searching for patches of the left image at the disparities from
/// -reach to reach.
struct AlignJob {
  Batch left;
  Batch right;
  int reach;
  Alignment* result;  ///< on the device
};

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

/// From points to pixels, or back if the source has two channels. Both are float32 or float64.
struct LensJob {
  Batch source;
  Batch target;
  Lens lens;
};

struct DepthJob {
  Batch depth;
  Batch rays;  ///< float32 x and y, where z is 1
  Batch target;
  double scale;
};

class ContextState;

/// A step that is another engine's work, which the caller supplies.
using FilterStep = std::function<void(const Batch& source, const Batch& target)>;

/// The regions engine's step, which the caller supplies too. It clears each 4-connected region that
/// has at most `most_dropped` pixels.
using SieveStep = std::function<void(const PixelBits& bits, int most_dropped)>;

void run_job(ContextState& state, const matching::MatchJob& job, const SieveStep& sieve);

void run_job(ContextState& state, const matching::AlignJob& job);

/// `sum_windows` sums planes of float32 costs over their windows. It is empty for a window of 1.
void run_job(ContextState& state, matching::CostJob job, const FilterStep& sum_windows);

void run_job(ContextState& state, const ReprojectJob& job);
void run_job(ContextState& state, const LensJob& job);
void run_job(ContextState& state, const DepthJob& job);

}  // namespace subtexel::detail
