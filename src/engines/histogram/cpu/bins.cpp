// Histograms of any type, and Otsu's threshold, on the CPU.
#include <atomic>
#include <bit>
#include <mutex>

#include "engines/histogram/kernels.hpp"
#include "engines/histogram/otsu.hpp"
#include "runtime/plain_stages.hpp"

namespace subtexel::detail {
namespace {

/// `counts[-1]` takes the values that no bin holds.
template <class T, class BinOf>
void count_band(const BinningJob& job, const Band& band, std::uint32_t* counts,
                const BinOf& bin_of) {
  const Batch images = job.images;
  const Mask mask = job.mask;
  const auto image = static_cast<int>(band.item / images.planes);
  const std::int64_t step = images.pixel_stride / int{sizeof(T)};
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const T* row = row_of<T>(images, band.item, y);
    if (mask.images.data == nullptr) {
      for (int x = 0; x < images.width; ++x) ++counts[bin_of(row[x * step])];
      continue;
    }
    for (int x = 0; x < images.width; ++x)
      counts[bin_of(row[x * step])] += mask.is_set({x, y, image}) ? 1 : 0;
  }
}

int otsu_of(const std::uint32_t* counts, int levels) {
  PixelClass all;
  for (int level = 0; level < levels; ++level) all.add(level, counts[level]);
  if (levels == kLevels) return otsu_by_running_means(counts, all);
  PixelClass dark;
  double best = 0;
  int threshold = 0;
  for (int level = 0; level < levels; ++level) {
    dark.add(level, counts[level]);
    const double score = separation(dark, all);
    if (score > best) threshold = level;
    best = std::max(best, score);
  }
  return threshold;
}

}  // namespace

void bin_on_cpu(ContextState& state, const BinningJob& job) {
  const Batch& images = job.images;
  const Bins bins = job.bins;
  std::fill_n(job.counts, images.count() * bins.count, 0);
  const auto run_band = [&](const Band& band, Arena& arena) {
    std::uint32_t* counts = arena.take<std::uint32_t>(bins.count + 1) + 1;
    std::fill_n(counts, bins.count, 0);
    with_element<TypeSet::filter>(images.type, [&]<class T>(T) {
      if constexpr (std::is_unsigned_v<T>) {
        // Where the bins cover the type and their width is a power of two, a shift finds one.
        if (bins.first == 0 && bins.last == levels_in(images) && bins.width >= 1 &&
            std::has_single_bit(unsigned(bins.count))) {
          const int shift = std::countr_zero(static_cast<unsigned>(bins.width));
          return count_band<T>(job, band, counts, [=](T level) { return level >> shift; });
        }
      }
      count_band<T>(job, band, counts, [=](T value) { return bins.bin_of(to_float(value)); });
    });
    std::uint32_t* totals = job.counts + band.item * bins.count;
    for (int bin = 0; bin < bins.count; ++bin) {
      if (counts[bin] != 0)
        std::atomic_ref(totals[bin]).fetch_add(counts[bin], std::memory_order_relaxed);
    }
  };
  state.for_each_band(images.count(), images.height, divide_up(bins.count, images.width),
                      std::int64_t{8} * images.width * images.height, run_band);
}

void tally_on_cpu(ContextState& state, const TallyJob& job) {
  run_plainly(state, job.target, 16, WriteTally{job});
}

void otsu_on_cpu(ContextState& /*state*/, const OtsuJob& job, const std::uint32_t* counts) {
  const int levels = levels_in(job.images);
  for (std::int64_t item = 0; item < job.images.count(); ++item)
    job.levels[item] = static_cast<float>(otsu_of(counts + item * levels, levels));
}

void find_levels_on_cpu(ContextState& state, const FiniteRangeJob& job) {
  const Batch& source = job.source;
  std::vector<FiniteRange> ranges(static_cast<std::size_t>(source.count()));
  std::mutex mutex;
  const auto measure = [&](const Band& band, Arena& /*arena*/) {
    FiniteRange own;
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      for (int x = 0; x < source.width; ++x)
        own.add(value_at(source, {x, y, static_cast<int>(band.item)}));
    }
    const std::scoped_lock lock(mutex);
    FiniteRange& range = ranges[static_cast<std::size_t>(band.item)];
    range = {std::max(range.greatest, own.greatest),
             std::max(range.inverted_least, own.inverted_least)};
  };
  state.for_each_band(source.count(), source.height, 1, 2 * source.row_size() * source.height,
                      measure);
  run_plainly(state, job.target, 16, WriteLevels{job, ranges.data()});
}

}  // namespace subtexel::detail
