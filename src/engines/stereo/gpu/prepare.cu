// Levels and features on the GPU.
#include "engines/stereo/choice.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/levels.hpp"
#include "engines/stereo/stages.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail::matching {
namespace {

struct ClearRange {
  static SUBTEXEL_SHARED Rect area(const MatchJob& /*job*/) { return {0, 0, 1, 1}; }
  static SUBTEXEL_SHARED void at(const MatchJob& job, int /*x*/, int /*y*/) { *job.range = {}; }
};

/// A block for each row.
template <class T>
struct MeasureRange {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 8;
  using Params = MatchJob;

  static SUBTEXEL_DEVICE void run(const MatchJob& job) {
    using namespace gpu;
    const auto y = static_cast<int>(block_index());
    Range range{};
    for (int x = thread_index(); x < job.width; x += kMaxThreads) {
      widen_range<T>(range, job.left, x, y);
      widen_range<T>(range, job.right, x, y);
    }
    const int magnitude = warp_max(static_cast<int>(range.magnitude_bits));
    if (lane_index() == 0) atomic_max(&job.range->magnitude_bits, unsigned(magnitude));
    if (warp_votes(range.has_negative != 0) != 0 && lane_index() == 0)
      atomic_max(&job.range->has_negative, 1);
  }
};

}  // namespace

void on_gpu::find_levels(ContextState& state, const MatchJob& job) {
  with_element(job.left.type, [&](auto element) {
    using T = decltype(element);
    if constexpr (sizeof(T) > 1) {
      gpu::launch_pixel_stages<ClearRange>(state.queue(), job);
      gpu::launch<MeasureRange<T>>(state.queue(), {job.height, MeasureRange<T>::kMaxThreads}, job);
    }
    gpu::launch_pixel_stages<GreyLevels<T>, GuideColours<T>>(state.queue(), job);
  });
}

void on_gpu::find_features(ContextState& state, const MatchJob& job) {
  if (job.method == stereo::Method::bm)
    return gpu::launch_pixel_stages<Slopes, NoRightKeys>(state.queue(), job);
  gpu::launch_pixel_stages<LeftFeatures, RightFeatures, OutsideFeatures, Penalties, NoRightKeys>(
      state.queue(), job);
}

}  // namespace subtexel::detail::matching
