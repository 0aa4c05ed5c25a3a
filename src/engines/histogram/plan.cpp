// Chooses a job's device, and counts the levels that Otsu's threshold and CLAHE start from.
#include "engines/histogram/kernels.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {
namespace {

/// The counts of each level, for each item of one channel of uint8 or uint16.
class LevelCounts {
 public:
  LevelCounts(ContextState& state, const Batch& images)
      : memory_(state, static_cast<std::size_t>(4 * images.count() * levels_in(images))) {
    const Counting bytes{images, false};
    const int levels = levels_in(images);
    levels == kLevels ? run_job(state, HistogramJob{{&bytes, 1}, data()})
                      : run_job(state, BinningJob{images, {}, Bins(0, levels, levels), data()});
  }

  [[nodiscard]] std::uint32_t* data() const {
    return reinterpret_cast<std::uint32_t*>(memory_.data());
  }

 private:
  Scratch memory_;
};

// Views the CLAHE tiles as a batch, so that the ordinary kernels count each as an item. A row of
// tiles becomes an image, and each of its tiles a plane.
Batch tiles_of(const Batch& padded, Window tiles) {
  Batch result = padded;
  result.width /= tiles.width;
  result.height /= tiles.height;
  result.planes = tiles.width;
  result.plane_stride = result.row_size();
  result.images = static_cast<int>(padded.count()) * tiles.height;
  result.image_stride = result.height * result.row_stride;
  return result;
}

}  // namespace

void run_job(ContextState& state, const HistogramJob& job) {
  (state.on_gpu() ? count_on_gpu : count_on_cpu)(state, job);
}

void run_job(ContextState& state, const BinningJob& job) {
  (state.on_gpu() ? bin_on_gpu : bin_on_cpu)(state, job);
}

void run_job(ContextState& state, const TallyJob& job) {
  (state.on_gpu() ? tally_on_gpu : tally_on_cpu)(state, job);
}

void run_job(ContextState& state, const OtsuJob& job) {
  const LevelCounts counts(state, job.images);
  (state.on_gpu() ? otsu_on_gpu : otsu_on_cpu)(state, job, counts.data());
}

void run_job(ContextState& state, const FiniteRangeJob& job) {
  (state.on_gpu() ? find_levels_on_gpu : find_levels_on_cpu)(state, job);
}

void run_job(ContextState& state, const ClaheJob& job) {
  const Batch tiles = tiles_of(job.padded, job.tiles);
  const double pixels = static_cast<double>(tiles.width) * tiles.height;
  const int levels = levels_in(tiles);
  const double limit = job.clip == 0 ? pixels : std::clamp(job.clip * pixels / levels, 1.0, pixels);
  Clahe clahe{job.source,
              job.target,
              {job.tiles.width, 1 / static_cast<float>(tiles.width)},
              {job.tiles.height, 1 / static_cast<float>(tiles.height)},
              static_cast<std::uint32_t>(limit),
              static_cast<float>(levels - 1) / static_cast<float>(pixels),
              nullptr};
  const Scratch curves(state, static_cast<std::size_t>(clahe.curve_bytes()));
  clahe.curves = curves.data();
  const LevelCounts counts(state, tiles);
  (state.on_gpu() ? clahe_on_gpu : clahe_on_cpu)(state, clahe, counts.data());
}

}  // namespace subtexel::detail
