// The stages after the choice, on the GPU.
#include "engines/stereo/choice.hpp"
#include "engines/stereo/guided_median.hpp"
#include "engines/stereo/mismatches.hpp"
#include "engines/stereo/polish.hpp"
#include "engines/stereo/results.hpp"
#include "engines/stereo/speckles.hpp"
#include "engines/stereo/stages.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"
#include "gpu/pixel_words.hpp"

namespace subtexel::detail::matching {
namespace {

using namespace gpu;

SUBTEXEL_DEVICE std::uint32_t lanes_up_to_own() { return ~0U >> (kWarpSize - 1 - lane_index()); }

struct Smooth {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }
  static SUBTEXEL_DEVICE void at(const MatchJob& job, int u, int y) {
    job.smoothed(u, y) = median_at(job, u, y);
  }
};

/// Smooths and checks a pixel, and returns its flags for the speckle filter, all in one launch. A
/// cut matters only between two pixels that pass the check, whose disparities are then just their
/// medians. So a thread recomputes its neighbours' medians, and need not wait for their results.
struct CheckedFlags {
  SUBTEXEL_DEVICE int operator()(PixelIndex at) const {
    const int left = median_at(job, at.x - 1, at.y);
    const int above = median_at(job, at.x, at.y - 1);
    Smooth::at(job, at.x, at.y);
    Check::at(job, at.x, at.y);
    return speckle_flags(job.checked(at.x, at.y), left, above, job.speckle_range);
  }

  MatchJob job;
};

/// Fills each hole with the lesser of the nearest known disparities to its left and right, which is
/// the background's. A block is one warp, which sweeps a row forward and then backward, 32 pixels
/// at a time. A ballot tells each lane which lane holds the nearest known pixel behind it.
struct FillHoles {
  static constexpr int kMaxThreads = kWarpSize;
  static constexpr int kMinBlocks = 16;
  using Params = MatchJob;

  static SUBTEXEL_DEVICE void run(const MatchJob& job) {
    const auto y = static_cast<int>(block_index());
    sweep(job, y, false, [&](int u, Disparity nearest) { job.filled(u, y) = nearest; });
    sync_warp();
    sweep(job, y, true, [&](int u, Disparity nearest) {
      const Disparity least = lesser(job.filled(u, y), nearest);
      job.filled(u, y) = least == kUnknown ? job.smoothed(u, y) : least;
    });
  }

  template <class Write>
  static SUBTEXEL_DEVICE void sweep(const MatchJob& job, int y, bool back, const Write& write) {
    std::uint32_t carried = kUnknown;
    for (int done = 0; done < job.width; done += kWarpSize) {
      const int place = done + lane_index();
      const int u = back ? job.width - 1 - place : place;
      const std::uint32_t own = place < job.width ? job.polished(u, y) : kUnknown;
      const std::uint32_t known = warp_votes(own != kUnknown) & lanes_up_to_own();
      const std::uint32_t found = from_lane(own, kWarpSize - 1 - leading_zeros(known));
      const std::uint32_t nearest = known != 0 ? found : carried;
      if (place < job.width) write(u, static_cast<Disparity>(nearest));
      carried = from_lane(nearest, kWarpSize - 1);
    }
  }
};

struct GuidedMedian {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return job.image(); }

  static SUBTEXEL_DEVICE void at(const MatchJob& job, int u, int y) {
    std::uint32_t taps[kGuidedTaps];  // a disparity << 16 | its weight
    int total = 0;
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kGuidedTaps; ++tap) {
      const int column = u + tap_across(tap);
      const int row = y + tap_down(tap);
      taps[tap] = 0;
      if (unsigned(column) >= unsigned(job.width) || unsigned(row) >= unsigned(job.height))
        continue;
      const Disparity value = job.filled(column, row);
      const int weight = tap_weight(job.colours(u, y), job.colours(column, row), value);
      taps[tap] = unsigned{value} << 16 | unsigned(weight);
      total += weight;
    }
    // The median is built in the upper half, by bisection from its top bit down. The low half of a
    // sum of taps is the sum of their weights.
    std::uint32_t median = 0;
    SUBTEXEL_NO_UNROLL
    for (std::uint32_t bit = 1U << (47 - leading_zeros(unsigned(job.cells * kSubpixels - 1)));
         bit > 0xFFFF; bit /= 2) {
      std::uint32_t below = 0;
      SUBTEXEL_UNROLL
      for (const std::uint32_t tap : taps) below += tap < (median | bit) ? tap : 0;
      if (2 * (below & 0xFFFF) < unsigned(total)) median |= bit;
    }
    job.refined(u, y) =
        job.filled(u, y) == kUnknown ? kUnknown : static_cast<Disparity>(median >> 16);
  }
};

}  // namespace

void on_gpu::smooth(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<Smooth>(state.queue(), job);
}

void on_gpu::check(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<Smooth, Check>(state.queue(), job);
}

void on_gpu::check_and_link(ContextState& state, const MatchJob& job) {
  gpu::pack_pixels(state.queue(), job.regions, CheckedFlags{job});
}

void on_gpu::polish(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<Polish, WriteDisparities<true>>(state.queue(), job);
}

void on_gpu::fill_holes(ContextState& state, const MatchJob& job) {
  launch<FillHoles>(state.queue(), {job.height, kWarpSize}, job);
}

void on_gpu::fill_mismatches(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<FillMismatches>(state.queue(), job);
}

void on_gpu::take_guided_median(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<GuidedMedian>(state.queue(), job);
}

void on_gpu::write_disparities(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<WriteDisparities<false>>(state.queue(), job);
}

void on_gpu::write_confidence(ContextState& state, const MatchJob& job) {
  gpu::launch_pixel_stages<WriteConfidence<true>, WriteConfidence<false>>(state.queue(), job);
}

}  // namespace subtexel::detail::matching
