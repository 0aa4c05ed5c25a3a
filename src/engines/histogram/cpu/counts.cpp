// Each band counts into tables of its own, and adds those to its image's. Neighbouring pixels use
// different tables, so that in a flat area an increment need not wait for the one before.
#include <atomic>

#include "base/colour.hpp"
#include "engines/histogram/kernels.hpp"

namespace subtexel::detail {
namespace {

constexpr int kCopies = 8;
// Padding between the tables avoids 4K aliasing, in which a CPU makes a load wait for a store whose
// address is a multiple of 4 KiB away.
constexpr int kSpare = 16;

/// `level(pixel, c)` gives what is counted for each of `Counted` channels.
template <int Channels, int Counted, class Level>
void count_band(const Batch& image, const Band& band, std::uint32_t* totals, const Level& level) {
  std::uint32_t counts[kCopies][Counted * kLevels + kSpare] = {};
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const std::uint8_t* pixel = image.origin(band.item) + y * image.row_stride;
    const auto count = [&](int copy) {
      for (int c = 0; c < Counted; ++c) ++counts[copy][c * kLevels + level(pixel, c)];
      pixel += Channels;
    };
    int left = image.width;
    for (; left >= kCopies; left -= kCopies) {
      SUBTEXEL_ALWAYS_UNROLL
      for (int copy = 0; copy < kCopies; ++copy) count(copy);
    }
    for (; left > 0; --left) count(0);
  }
  for (int bin = 0; bin < Counted * kLevels; ++bin) {
    std::uint32_t sum = 0;
    for (const auto& copy : counts) sum += copy[bin];
    if (sum != 0) std::atomic_ref(totals[bin]).fetch_add(sum, std::memory_order_relaxed);
  }
}

}  // namespace

void count_on_cpu(ContextState& state, const HistogramJob& job) {
  const int bins = job.channels() * kLevels;
  std::fill_n(job.counts, job.images() * bins, 0);
  state.for_each_band_of_list(
      job.entries, &Counting::images, 4,
      [&](const Counting& entry, std::int64_t item, const Band& band, Arena& /*arena*/) {
        std::uint32_t* totals = job.counts + item * bins;
        const auto own = [](const std::uint8_t* pixel, int c) { return pixel[c]; };
        if (job.channels() == 1) return count_band<1, 1>(entry.images, band, totals, own);
        if (!entry.of_luma) return count_band<3, 3>(entry.images, band, totals, own);
        count_band<3, 1>(entry.images, band, totals, [](const std::uint8_t* pixel, int /*c*/) {
          return luma(pixel[0], pixel[1], pixel[2]);
        });
      });
}

}  // namespace subtexel::detail
