// Otsu's threshold on the GPU. A block takes one image, and each thread scores 1/256 of the levels
// from exact prefix sums. For bytes, the result is defined by otsu_by_running_means(), which is a
// long serial chain of divisions. Thread 0 runs that only if it could give another answer: if
// several levels score within its rounding error of the best, or OpenCV might skip a level.
#include "engines/histogram/kernels.hpp"
#include "engines/histogram/otsu.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail {
namespace histogram {
namespace {

using namespace gpu;

/// The greatest score in the block. Scores are not negative, so their bits sort as they do, and two
/// 32-bit reductions find the high word and then the low one.
SUBTEXEL_DEVICE double best_in_block(double score) {
  constexpr std::uint32_t kSign = 1U << 31;
  auto words = reinterpret<Vector<std::uint32_t, 2>>(score);
  const auto high = unsigned(block_max(static_cast<int>(words.at[1]), 0));
  const std::uint32_t low = words.at[1] == high ? words.at[0] : 0;
  words = {{unsigned(block_max(static_cast<int>(low ^ kSign), 0)) ^ kSign, high}};
  return reinterpret<double>(words);
}

struct FindOtsu {
  static constexpr int kMaxThreads = kLevels;
  static constexpr int kMinBlocks = 1;
  struct Params {
    const std::uint32_t* counts;
    int levels;
    float* thresholds;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const std::uint32_t* counts = params.counts + std::int64_t{block_index()} * params.levels;
    const int own_levels = params.levels / kMaxThreads;
    const int first = thread_index() * own_levels;
    PixelClass own;
    for (int level = first; level < first + own_levels; ++level)
      own.add(level, load_at(counts, level));
    // The sum of levels has up to 48 bits, so it is added in two halves.
    const auto sum = static_cast<std::uint64_t>(own.sum);
    const BlockSums pixels = block_sums(static_cast<std::uint32_t>(own.count), 0);
    const BlockSums lows = block_sums(static_cast<std::uint32_t>(sum & 0xFF'FFFF), 0);
    const BlockSums highs = block_sums(static_cast<std::uint32_t>(sum >> 24), 0);
    const PixelClass all{static_cast<double>(pixels.total), highs.total * 0x1p24 + lows.total};
    PixelClass dark{static_cast<double>(pixels.before), highs.before * 0x1p24 + lows.before};
    double score = 0;
    int threshold = 0;
    for (int level = first; level < first + own_levels; ++level) {
      dark.add(level, load_at(counts, level));
      const double next = separation(dark, all);
      if (next > score) threshold = level;
      score = greater(score, next);
    }
    // `slack` bounds the relative error of the variance in otsu_by_running_means(). That error
    // grows as the light class shrinks.
    const bool splits = params.levels == kLevels && own.count > 0 && dark.count < all.count;
    const double slack = splits ? 1e-10 * all.count / (all.count - dark.count) : 0;
    const bool may_win = params.levels > kLevels || splits;
    const double best = best_in_block(may_win ? score * (1 - slack) : 0);
    const bool wins = may_win && score * (1 + slack) >= best;
    const bool is_passed_over = splits && lesser(dark.count, all.count - dark.count) <
                                              1.01 * kLeastShareOfClass * all.count;
    const std::uint32_t doubts = block_total((wins ? 1 : 0) + (is_passed_over ? 2 : 0), 0);
    const int chosen = -block_max(wins ? -threshold : -params.levels, 0);
    if (thread_index() != 0) return;
    const bool is_unsure = params.levels == kLevels && doubts > 1;
    threshold = is_unsure ? otsu_by_running_means(counts, all) : (best > 0 ? chosen : 0);
    store(params.thresholds + block_index(), static_cast<float>(threshold));
  }
};

}  // namespace
}  // namespace histogram

void otsu_on_gpu(ContextState& state, const OtsuJob& job, const std::uint32_t* counts) {
  gpu::launch<histogram::FindOtsu>(state.queue(),
                                   {job.images.count(), kLevels, gpu::kBlockSumBytes},
                                   {counts, levels_in(job.images), job.levels});
}

}  // namespace subtexel::detail
