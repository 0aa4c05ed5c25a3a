// Measuring regions on the CPU, a run of one label at a time. Bands add to the sums atomically.
#include <atomic>

#include "engines/regions/kernels.hpp"
#include "engines/regions/sums.hpp"

namespace subtexel::detail {
namespace {

using namespace regions;

void raise_to(std::uint32_t& word, std::uint32_t value) {
  const std::atomic_ref shared(word);
  std::uint32_t old = shared.load(std::memory_order_relaxed);
  while (old < value && !shared.compare_exchange_weak(old, value)) continue;
}

void add(RegionSums& total, const RegionSums& part) {
  std::atomic_ref(total.x).fetch_add(part.x, std::memory_order_relaxed);
  std::atomic_ref(total.y).fetch_add(part.y, std::memory_order_relaxed);
  std::atomic_ref(total.area).fetch_add(part.area, std::memory_order_relaxed);
  raise_to(total.right, part.right);
  raise_to(total.bottom, part.bottom);
  raise_to(total.inverted_left, part.inverted_left);
  raise_to(total.inverted_top, part.inverted_top);
}

/// Calls visit(label, pixels) for each run of a label other than the background.
template <class Visit>
void for_each_labelled_run(ContextState& state, const Batch& labels, const Visit& visit) {
  const auto run_band = [&](const Band& band, Arena& /*arena*/) {
    const LabelReader label_at(labels);
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      for (int first = 0, end = 0, width = labels.width; first < width; first = end) {
        const std::uint32_t label = label_at({first, y, 0});
        for (end = first + 1; end < width && label_at({end, y, 0}) == label;) ++end;
        if (label != 0) visit(label, Rect{first, y, end, y + 1});
      }
    }
  };
  state.for_each_band(1, labels.height, 1, std::int64_t{8} * labels.width * labels.height,
                      run_band);
}

}  // namespace

void find_last_label_on_cpu(ContextState& state, const LastLabelJob& job) {
  *job.last = 0;
  for_each_labelled_run(state, job.labels,
                        [&](std::uint32_t label, Rect /*pixels*/) { raise_to(*job.last, label); });
}

void measure_on_cpu(ContextState& state, const MeasureJob& job) {
  std::fill_n(job.sums, job.last, RegionSums{});
  for_each_labelled_run(state, job.labels, [&](std::uint32_t label, Rect pixels) {
    if (label <= job.last) add(job.sums[label - 1], sums_of(pixels));
  });
}

}  // namespace subtexel::detail
