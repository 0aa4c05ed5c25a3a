// The stages before the costs, on the GPU.
#include "engines/stereo/alignment.hpp"
#include "engines/stereo/choice.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/sight.hpp"
#include "engines/stereo/stages.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail::matching {
namespace {

using namespace gpu;

/// Runs as a single block, which counts the bins of level_scale.hpp in shared memory.
template <class T>
struct FindScale {
  static constexpr int kMaxThreads = 1024;
  static constexpr int kMinBlocks = 1;
  using Params = MatchJob;

  static SUBTEXEL_DEVICE void run(const MatchJob& job) {
    if (thread_index() < kScaleBins) store_shared(4 * thread_index(), 0);
    sync_block();
    for (int sample = thread_index(); sample < kScaleSamples; sample += kMaxThreads)
      count_sample<T>(job, sample, [](int bin) { add_to_shared(4 * bin, 1); });
    sync_block();
    if (thread_index() == 0)
      *job.found_scale = scale_from([](int bin) { return load_shared<int>(4 * bin); });
  }
};

/// Reads the images and not the planes of levels, so that it can share a launch with GreyLevels.
template <class T>
struct SoftLevels {
  static SUBTEXEL_SHARED Rect area(const MatchJob& job) { return soft_levels_area(job); }

  static SUBTEXEL_DEVICE void at(const MatchJob& job, int u, int y) {
    const auto soft = [&](const Eye& eye) {
      const LevelRow<T> row(job, eye, y);
      return softened(row.grey(u - 1), row.grey(u), row.grey(u + 1));
    };
    const std::uint16_t left = soft(job.left);
    job.right_soft_levels(u, y) = soft(job.right);
    job.left_soft_levels(u, y) = left;
  }
};

struct RowDistance {
  static SUBTEXEL_DEVICE int of(const std::uint8_t* left, const std::uint8_t* right) {
    const auto lefts = load_unaligned<kPatchSide / 4>(left);
    const auto rights = load_unaligned<kPatchSide / 4>(right);
    std::uint32_t sum = 0;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kPatchSide / 4; ++i)
      sum += sum_of_byte_distances(lefts.at[i], rights.at[i]);
    return static_cast<int>(sum);
  }
};

}  // namespace

void on_gpu::find_scale(ContextState& state, const MatchJob& job) {
  with_element(job.left.image.type, [&](auto element) {
    using Kernel = FindScale<decltype(element)>;
    if constexpr (sizeof element > 1)
      launch<Kernel>(state.queue(), {1, Kernel::kMaxThreads, 4 * kScaleBins}, job);
  });
}

void on_gpu::find_alignment(ContextState& state, const MatchJob& job) {
  Queue& queue = state.queue();
  with_element(job.left.image.type, [&](auto element) {
    launch_pixel_stages<GreyLevels<decltype(element)>>(queue, job);
  });
  launch_pixel_stages<Details>(queue, job);
  launch_pixel_stages<FitPatches<RowDistance>>(queue, job);
  launch_pixel_stages<PlacePatches>(queue, job);
  launch_pixel_stages<VoteOnRows>(queue, job);
}

void on_gpu::find_levels(ContextState& state, const MatchJob& job) {
  with_element(job.left.image.type, [&](auto element) {
    using T = decltype(element);
    if (!job.is_sgm() && !job.is_best())
      return launch_pixel_stages<GreyLevels<T>, DarkInRows<T>, DarkInColumns<T>>(state.queue(),
                                                                                 job);
    launch_pixel_stages<GreyLevels<T>, SoftLevels<T>, Colours<T>, DarkInRows<T>, DarkInColumns<T>>(
        state.queue(), job);
  });
}

void on_gpu::find_features(ContextState& state, const MatchJob& job) {
  if (!job.is_sgm())
    return launch_pixel_stages<LeftSight, RightSight, Slopes, NoRightKeys>(state.queue(), job);
  launch_pixel_stages<LeftSight, RightSight, LeftFeatures, RightFeatures, OutsideFeatures,
                      SoftSlopes, Penalties, NoRightKeys>(state.queue(), job);
}

}  // namespace subtexel::detail::matching
