// Estimates the vertical offset between the two images. Each of 16x12 patches of the left image is
// searched for in the right one, at every disparity and up to 8 rows up or down, by the sum of
// absolute differences (SAD). The result is the median offset of the patches that have one clear
// match.
#pragma once

#include "engines/stereo/levels.hpp"

namespace subtexel::detail::matching {

inline constexpr int kPatchSide = 16;
inline constexpr int kPatchColumns = 16;
inline constexpr int kPatchRows = 12;
inline constexpr int kPatches = kPatchColumns * kPatchRows;
/// The rows searched in each direction. A best match at the limit itself is rejected.
inline constexpr int kRowReach = 8;

/// A band-pass filter, which keeps texture and removes the brightness that differs between cameras.
/// It is 2 * (the 3x3 binomial mean - the mean of eight taps 3 pixels away), in 8-bit levels,
/// clamped to +-127 and stored plus 128.
struct Details {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int u, int y) {
    job.left_details(u, y) = detail_at(job.left_levels, u, y);
    job.right_details(u, y) = detail_at(job.right_levels, u, y);
  }

  static SUBTEXEL_SHARED std::uint8_t detail_at(const Plane<std::uint16_t>& levels, int u, int y) {
    const auto row = [&](int j) {
      const int far = y + j * kDetailRadius;
      return (j == 0 ? 2 : 1) *
                 (levels(u - 1, y + j) + 2 * levels(u, y + j) + levels(u + 1, y + j)) -
             2 * (levels(u - kDetailRadius, far) + (j == 0 ? 0 : levels(u, far)) +
                  levels(u + kDetailRadius, far));
    };
    const int detail = (row(-1) + row(0) + row(1) + 1024) >> 11;
    return static_cast<std::uint8_t>(lesser(greater(detail, -127), 127) + 128);
  }
};

/// A fit describes one patch at one disparity. Its high half is the least SAD over the row offsets,
/// and its low half is that offset in 1/64 of a row, plus kFitBias. The low half is kNoRow if the
/// offset is at the search's limit, or if the SAD barely rises around it, as along a vertical edge.
inline constexpr int kFitBias = kRowReach * kSubpixels;
inline constexpr std::uint32_t kNoRow = 0xFFFF;
inline constexpr std::uint32_t kNoFit = 0xFFFFFFFF;

/// Finds the fit of each patch at each disparity. `RowDistance::of(left, right)` gives the SAD of
/// kPatchSide bytes.
template <class RowDistance>
struct FitPatches {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return {0, 0, job.cells, kPatches}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int cell, int patch) {
    const int u = middle_of_part(patch % kPatchColumns, kPatchColumns, job.width - kPatchSide);
    const int top = middle_of_part(patch / kPatchColumns, kPatchRows, job.height - kPatchSide);
    const int column = u + job.first_disparity + cell;
    const bool is_inside =
        job.height >= kPatchSide && column >= 0 && greater(u, column) + kPatchSide <= job.width;
    job.patch_fits(cell, patch) = is_inside ? fit(job, u, top, column) : kNoFit;
  }

  static SUBTEXEL_SHARED std::uint32_t fit(const MatchJob& job, int u, int top, int column) {
    int least = INT32_MAX;
    int best = 0;
    int before = 0;
    int after = 0;
    int previous = 0;
    for (int shift = -kRowReach; shift <= kRowReach; ++shift) {
      int sum = 0;
      for (int y = top; y < top + kPatchSide; ++y) {
        sum += RowDistance::of(&job.left_details(u, y),
                               &job.right_details(column, clamped_index(y + shift, job.height)));
      }
      if (best == shift - 1) after = sum;
      if (sum < least) {
        least = sum;
        best = shift;
        before = previous;
      }
      previous = sum;
    }
    const int rise = greater(before, after) - least;
    if (abs(best) == kRowReach || 8 * rise <= least + kPatchSide * kPatchSide)
      return unsigned(least) << 16 | kNoRow;
    return unsigned(least) << 16 |
           unsigned(kFitBias + best * kSubpixels + subpixel_step(before, least, after));
  }
};

/// Picks each patch's best fit. The patch counts as found if that fit has a row offset, and its SAD
/// is below 4/5 of that at every disparity more than 3 cells away.
struct PlacePatches {
  static SUBTEXEL_SHARED Rect area(const MatchJob& /*job*/) { return {0, 0, 1, kPatches}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int /*x*/, int patch) {
    const std::uint32_t* fits = job.patch_fits.row(patch);
    std::uint32_t best = kNoFit;
    int winner = 0;
    for (int cell = 0; cell < job.cells; ++cell) {
      winner = fits[cell] < best ? cell : winner;
      best = lesser(best, fits[cell]);
    }
    std::uint32_t rival = kNoFit;
    for (int cell = 0; cell < job.cells; ++cell)
      rival = lesser(rival, abs(cell - winner) > 3 ? fits[cell] : kNoFit);
    job.patch_shifts[patch] = {
        static_cast<std::int16_t>(static_cast<int>(best & 0xFFFF) - kFitBias),
        (best & 0xFFFF) != kNoRow && 5 * (best >> 16) < 4 * (rival >> 16),
        job.first_disparity + winner < 0};
  }
};

/// Finds the median without sorting: each patch computes its own rank by offset, and the middle one
/// writes the result. That counts as found only if at least 8 patches, and at least half of the
/// found ones, lie within one row of it. If most of those have negative disparities, the pair is
/// reported as swapped.
struct VoteOnRows {
  static constexpr int kLeastVotes = 8;

  static SUBTEXEL_SHARED Rect area(const MatchJob& /*job*/) { return {0, 0, kPatches, 1}; }

  static SUBTEXEL_SHARED void at(const MatchJob& job, int patch, int /*y*/) {
    const PatchShift own = job.patch_shifts[patch];
    int found = 0;
    int before = 0;
    int near = 0;
    int negative = 0;
    for (int index = 0; index < kPatches; ++index) {
      const PatchShift other = job.patch_shifts[index];
      const int is_near = other.is_found & (abs(other.rows - own.rows) <= kSubpixels);
      found += other.is_found;
      before += other.is_found & (other.rows * kPatches + index < own.rows * kPatches + patch);
      near += is_near;
      negative += is_near & other.is_negative;
    }
    if (found == 0 ? patch != 0 : own.is_found == 0 || before != found / 2) return;
    const bool is_found = near >= kLeastVotes && 2 * near >= found;
    *job.alignment = {is_found ? own.rows : 0, is_found, is_found && 2 * negative > near};
  }
};

}  // namespace subtexel::detail::matching
