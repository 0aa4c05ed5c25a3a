// Footprints on the CPU. Bars run along the rows, and each row of a ring has its own sparse table.
#include "engines/stencil/footprint.hpp"

#include "engines/stencil/cpu/key_ring.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/footprint.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// Reads and writes up to kRowSlack elements past `count`.
template <class Word>
HWY_NOINLINE void take_greatest(std::span<const Word* const> rows, int count, Word* results) {
  const hn::ScalableTag<Word> d;
  constexpr int kStep = kVectorBytes / sizeof(Word);
  for (int i = 0; i < count; i += 2 * kStep) {
    auto first = hn::Zero(d);
    auto second = hn::Zero(d);
    for (const Word* row : rows) {
      first = hn::Max(first, hn::LoadU(d, row + i));
      second = hn::Max(second, hn::LoadU(d, row + i + kStep));
    }
    hn::StoreU(first, d, results + i);
    hn::StoreU(second, d, results + i + kStep);
  }
}

template <class T>
HWY_FLATTEN void run_band(const StencilJob& job, std::span<const Bar> bars, Key<T> flip,
                          const Band& band, Arena& arena) {
  using Word = Key<T>;
  const BandRows rows(job, band, arena);
  const int channels = job.source.channels;
  const int count = job.row_elements();
  const KeyRing<T, Word> ring(job, rows, bars.back().level + 1, arena);
  const std::span lookups(arena.take<const Word*>(std::ssize(bars)), bars.size());
  Word* HWY_RESTRICT greatest = arena.take<Word>(ring.pitch());
  for (int y = band.begin - job.size.height + 1; y < band.end; ++y) {
    allow_interrupt();
    Word* table = ring.push(y, [flip](T element) { return key_of(element, flip); });
    for (int level = 0; level < bars.back().level; ++level, table += ring.pitch()) {
      const Word* halves[] = {table, table + (channels << level)};
      take_greatest<Word>(halves, rows.padded_elements() - ((2 << level) - 1) * channels,
                          table + ring.pitch());
    }
    if (y < band.begin) continue;
    std::ranges::transform(bars, lookups.begin(), [&](const Bar& bar) {
      return ring.row(bar.y) + bar.level * ring.pitch() + bar.x * channels;
    });
    take_greatest<Word>(lookups, count, greatest);
    T* target = rows.target<T>(y);
    for (int i = 0; i < count; ++i) target[i] = value_of<T>(greatest[i], flip);
  }
}

}  // namespace

void footprint_band(const StencilJob& job, std::span<const Bar> bars, Reduction reduction,
                    const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&]<class T>(T) {
    run_band<T>(job, bars, reduction == Reduction::least ? kLastKey<T> : Key<T>{}, band, arena);
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(footprint_band);

void footprint_on_cpu(ContextState& state, const StencilJob& job, const FootprintExtreme& filter) {
  const std::vector<Bar> bars = bars_of(filter.cells, job.size, BarDirection::across);
  for_each_stencil_band(state, job, 2 + std::ssize(bars) / 8, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(footprint_band)(job, bars, filter.reduction, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
