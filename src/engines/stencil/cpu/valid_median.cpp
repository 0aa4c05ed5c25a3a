// The median of the valid values on the CPU, by radix selection. For a stretch of elements at once,
// it finds each median's key bit by bit from the top, by counting the window's keys that are below
// a trial value. A hole gets the greatest key, so it is never counted. A second ring has 1 for each
// hole and 0 otherwise, from which the valid values are counted.
#include "engines/stencil/cpu/key_ring.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/valid_median.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kStretch = 64;

/// `Word` must be wide enough for a key, and for twice the window's area.
template <class T, class Word>
class ValidMedianBand {
 public:
  ValidMedianBand(const StencilJob& job, Hole hole, const Band& band, Arena& arena)
      : job_(job),
        hole_(hole),
        rows_(job, band, arena),
        keys_(job, rows_, 1, arena),
        holes_(job, rows_, 1, arena) {}

  HWY_FLATTEN void run(const Band& band) const {
    const Hole hole = hole_;
    for (int y = band.begin - job_.size.height + 1; y < band.end; ++y) {
      keys_.push(y,
                 [hole](T it) -> Word { return hole.is(to_float(it)) ? kLastKey<T> : key_of(it); });
      holes_.push(y, [hole](T it) -> Word { return hole.is(to_float(it)) ? 1 : 0; });
      for (int first = 0; y >= band.begin && first < job_.row_elements(); first += kStretch) {
        allow_interrupt();
        find_medians(first, rows_.target<T>(y) + first);
      }
    }
  }

 private:
  using Ring = KeyRing<T, Word>;

  // How many of each window's words are below its limit.
  HWY_NOINLINE void count_below(const Ring& ring, int first, const Word* limits,
                                Word* counts) const {
    const hn::ScalableTag<Word> d;
    constexpr int kStep = kVectorBytes / sizeof(Word);
    const int channels = job_.source.channels;
    for (int i = 0; i < kStretch; i += kStep) {
      const auto limit = hn::LoadU(d, limits + i);
      auto count = hn::Zero(d);
      for (int y = 0; y < job_.size.height; ++y) {
        const Word* words = ring.row(y) + first + i;
        for (int x = 0; x < job_.size.width; ++x)
          count -= hn::VecFromMask(d, hn::LoadU(d, words + x * channels) < limit);
      }
      hn::StoreU(count, d, counts + i);
    }
  }

  HWY_NOINLINE void find_medians(int first, T* target) const {
    Word medians[kStretch] = {};
    Word trials[kStretch];
    Word valid[kStretch];
    Word below[kStretch];
    std::ranges::fill(trials, 1);
    count_below(holes_, first, trials, valid);
    for (Word bit = kSignBit<T>; bit != 0; bit /= 2) {
      for (int i = 0; i < kStretch; ++i) trials[i] = medians[i] | bit;
      count_below(keys_, first, trials, below);
      for (int i = 0; i < kStretch; ++i)
        medians[i] = static_cast<Word>(2 * below[i]) < valid[i] ? trials[i] : medians[i];
    }
    for (int i = 0; i < std::min(kStretch, job_.row_elements() - first); ++i) {
      target[i] = 2 * std::int64_t{valid[i]} < job_.area()
                      ? from_float<T>(hole_.value)
                      : value_of<T>(static_cast<Key<T>>(medians[i]));
    }
  }

  const StencilJob& job_;
  Hole hole_;
  BandRows rows_;
  Ring keys_;
  Ring holes_;
};

}  // namespace

void valid_median_band(const StencilJob& job, Hole hole, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&]<class T>(T) {
    if constexpr (sizeof(T) <= 2) {
      if (job.area() <= INT16_MAX)
        return ValidMedianBand<T, std::uint16_t>(job, hole, band, arena).run(band);
    }
    ValidMedianBand<T, std::uint32_t>(job, hole, band, arena).run(band);
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(valid_median_band);

void valid_median_on_cpu(ContextState& state, const StencilJob& job, Hole hole) {
  for_each_stencil_band(state, job, job.area(), [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(valid_median_band)(job, hole, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
