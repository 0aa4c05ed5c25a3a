// The regions engine, which finds connected components: for label(), for Canny's hysteresis and for
// stereo's speckle filter. Batches and bits are on the context's device.
#pragma once

#include "base/pixel_bits.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// The set pixels of a mask with packed rows become members.
struct MembersJob {
  Mask mask;
  PixelBits bits;
};

/// Numbers each item's regions from 1, in the order of their first pixels. The bits have no seeds
/// and no cuts, and the target is of int32 in packed rows.
struct LabelJob {
  PixelBits bits;
  bool links_diagonals;
  Batch target;
};

/// Clears the members of each region that has no seed, and no more than `most_dropped` pixels.
struct SieveJob {
  static constexpr std::uint32_t kAnySize = UINT32_MAX;

  PixelBits bits;
  bool links_diagonals;  ///< only without cuts
  std::uint32_t most_dropped = kAnySize;
};

/// Writes 255 for members and 0 for other pixels, in packed rows.
struct PaintJob {
  PixelBits bits;
  Batch target;
};

/// Statistics of the pixels that have one label. `x` and `y` are the sums of their coordinates, and
/// the last four fields their bounding box. Each field starts at 0, and is updated by an atomic
/// addition or maximum.
struct RegionSums {
  std::uint64_t x;
  std::uint64_t y;
  std::uint32_t area;
  std::uint32_t right;
  std::uint32_t bottom;
  std::uint32_t inverted_left;  ///< ~left and ~top, so that a maximum finds their least
  std::uint32_t inverted_top;
};

/// Finds the greatest label in one image of integers. Labels are clamped to 0..UINT32_MAX.
struct LastLabelJob {
  Batch labels;
  std::uint32_t* last;
};

/// Fills in the sums of labels 1 to `last`.
struct MeasureJob {
  Batch labels;
  std::uint32_t last;
  RegionSums* sums;
};

void run_job(ContextState& state, const MembersJob& job);
void run_job(ContextState& state, const LabelJob& job);
void run_job(ContextState& state, const SieveJob& job);
void run_job(ContextState& state, const PaintJob& job);
void run_job(ContextState& state, const LastLabelJob& job);
void run_job(ContextState& state, const MeasureJob& job);

}  // namespace subtexel::detail
