// The stages after the choice, on the CPU.
#include "engines/stereo/choice.hpp"
#include "engines/stereo/guided_median.hpp"
#include "engines/stereo/mismatches.hpp"
#include "engines/stereo/polish.hpp"
#include "engines/stereo/results.hpp"
#include "engines/stereo/speckles.hpp"
#include "engines/stereo/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/refine.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/bits-inl.hpp"
#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

template <class Task>
void for_each_row(ContextState& state, const MatchJob& job, int work_per_pixel, const Task& task) {
  state.for_each_row(1, job.height, std::int64_t{work_per_pixel} * job.width * job.height,
                     [&](std::int64_t, int y) { task(job, y); });
}

HWY_FLATTEN void smooth_row(const MatchJob& job, int y) {
  const Disparity* rows[] = {job.chosen.row(std::max(y - 1, 0)), job.chosen.row(y),
                             job.chosen.row(std::min(y + 1, job.height - 1))};
  Disparity* smoothed = job.smoothed.row(y);
  const int last = job.width - 1;
#pragma GCC ivdep
  for (int u = 1; u < last; ++u)
    smoothed[u] = median_of([&](int i, int j) { return rows[j + 1][u + i]; });
  for (const int u : {0, last}) smoothed[u] = median_at(job, u, y);
}

void link_row(const MatchJob& job, int y) {
  constexpr int kStretch = 32 * kWordPixels;
  const Disparity* own = job.checked.row(y);
  const Disparity* above = job.checked.row(std::max(y - 1, 0));
  const int range = job.speckle_range;
  std::uint8_t flags[kStretch];
  for (int first = 0; first < job.width; first += kStretch) {
    const int count = std::min(kStretch, job.width - first);
    flags[0] = speckle_flags(own[first], own[std::max(first - 1, 0)], above[first], range);
    for (int i = 1; i < count; ++i)
      flags[i] = speckle_flags(own[first + i], own[first + i - 1], above[first + i], range);
    pack_row(flags, count, job.regions.words + job.regions.index_of(0, y, first / kWordPixels));
  }
}

/// Fills each hole with the lesser of the nearest known disparities to its left and right, which is
/// the background's. A row with no known pixel keeps its unchecked disparities.
void fill_row(const MatchJob& job, int y) {
  const Disparity* known = job.polished.row(y);
  Disparity* filled = job.filled.row(y);
  Disparity nearest = kUnknown;
  for (int u = 0; u < job.width; ++u)
    filled[u] = nearest = known[u] == kUnknown ? nearest : known[u];
  if (nearest == kUnknown) {
    std::copy_n(job.smoothed.row(y), job.width, filled);
    return;
  }
  nearest = kUnknown;
  for (int u = job.width - 1; u >= 0; --u) {
    nearest = known[u] == kUnknown ? nearest : known[u];
    filled[u] = std::min(filled[u], nearest);
  }
}

/// The weighted medians of a row, a vector of pixels at a time. Each is found by bisection from its
/// top bit down: a bit is set if less than half of the weight lies below the trial value.
void guide_row(const MatchJob& job, int y) {
  constexpr int kPixels = kVectorBytes / 2;
  const DU16 d;
  for (int first = 0; first < job.width; first += kPixels) {
    HWY_ALIGN std::uint16_t values[kGuidedTaps][kPixels] = {};
    HWY_ALIGN std::uint16_t weights[kGuidedTaps][kPixels] = {};
    auto total = hn::Zero(d);
    for (int tap = 0; tap < kGuidedTaps; ++tap) {
      const int row = y + tap_down(tap);
      if (row < 0 || row >= job.height) continue;
      const int column = first + tap_across(tap);
      const int end = std::min(kPixels, job.width - std::max(first, column));
      for (int i = std::max(-column, 0); i < end; ++i) {
        values[tap][i] = job.filled(column + i, row);
        weights[tap][i] = static_cast<std::uint16_t>(
            tap_weight(job.colours(first + i, y), job.colours(column + i, row), values[tap][i]));
      }
      total += hn::Load(d, weights[tap]);
    }
    auto median = hn::Zero(d);
    for (unsigned bit = std::bit_floor(unsigned(job.cells * kSubpixels - 1)); bit != 0; bit /= 2) {
      const auto trial = hn::Or(median, hn::Set(d, static_cast<std::uint16_t>(bit)));
      auto below = hn::Zero(d);
      for (int tap = 0; tap < kGuidedTaps; ++tap)
        below += hn::IfThenElseZero(hn::Load(d, values[tap]) < trial, hn::Load(d, weights[tap]));
      median = hn::IfThenElse(below + below < total, trial, median);
    }
    const auto own = hn::LoadU(d, &job.filled(first, y));
    hn::StoreU(hn::IfThenElse(own == hn::Set(d, kUnknown), own, median), d, &job.refined(first, y));
  }
}

void smooth(ContextState& state, const MatchJob& job) { for_each_row(state, job, 4, smooth_row); }

void check(ContextState& state, const MatchJob& job) {
  smooth(state, job);
  run_pixel_stages<Check>(state, job);
}

void check_and_link(ContextState& state, const MatchJob& job) {
  check(state, job);
  for_each_row(state, job, 4, link_row);
}

void polish(ContextState& state, const MatchJob& job) {
  run_pixel_stages<Polish, WriteDisparities<true>>(state, job);
}

void fill_holes(ContextState& state, const MatchJob& job) { for_each_row(state, job, 8, fill_row); }

void fill_mismatches(ContextState& state, const MatchJob& job) {
  run_pixel_stages<FillMismatches>(state, job);
}

void take_guided_median(ContextState& state, const MatchJob& job) {
  for_each_row(state, job, 256, guide_row);
}

void write_disparities(ContextState& state, const MatchJob& job) {
  run_pixel_stages<WriteDisparities<false>>(state, job);
}

void write_confidence(ContextState& state, const MatchJob& job) {
  run_pixel_stages<WriteConfidence<true>, WriteConfidence<false>>(state, job);
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(smooth);
void matching::on_cpu::smooth(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(smooth)(state, job);
}

HWY_EXPORT(check);
void matching::on_cpu::check(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(check)(state, job);
}

HWY_EXPORT(check_and_link);
void matching::on_cpu::check_and_link(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(check_and_link)(state, job);
}

HWY_EXPORT(polish);
void matching::on_cpu::polish(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(polish)(state, job);
}

HWY_EXPORT(fill_holes);
void matching::on_cpu::fill_holes(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(fill_holes)(state, job);
}

HWY_EXPORT(fill_mismatches);
void matching::on_cpu::fill_mismatches(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(fill_mismatches)(state, job);
}

HWY_EXPORT(take_guided_median);
void matching::on_cpu::take_guided_median(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(take_guided_median)(state, job);
}

HWY_EXPORT(write_disparities);
void matching::on_cpu::write_disparities(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(write_disparities)(state, job);
}

HWY_EXPORT(write_confidence);
void matching::on_cpu::write_confidence(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(write_confidence)(state, job);
}

}  // namespace subtexel::detail
#endif
