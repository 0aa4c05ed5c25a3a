// Canny's peaks on the CPU, as loops over rows that the compiler vectorises. A band keeps rings of
// Sobel's horizontal sums and of the slopes.
#include "engines/stencil/edges.hpp"

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/edges.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

/// Non-maximum suppression for one row. All three rows must have a slope of 0 at indices -1 and
/// `width`.
HWY_NOINLINE HWY_FLATTEN void flag_peaks(const Slope* above, const Slope* own, const Slope* below,
                                         EdgeLimits limits, int width,
                                         std::uint8_t* HWY_RESTRICT flags) {
  for (int x = 0; x < width; ++x) {
    // Neighbours are selected with masks, since the compiler would turn a choice among loads into
    // branches.
    const auto where = [&](SlopeDirection direction, Slope slope) {
      return slope & (0 - Slope{(own[x] & 3) == direction});
    };
    const auto pick = [&](Slope across, Slope down, Slope down_right, Slope down_left) {
      return where(kAcross, across) | where(kDown, down) | where(kDownRight, down_right) |
             where(kDownLeft, down_left);
    };
    flags[x] = static_cast<std::uint8_t>(
        limits.flags_of(own[x], pick(own[x - 1], above[x], above[x - 1], above[x + 1]),
                        pick(own[x + 1], below[x], below[x + 1], below[x - 1])));
  }
}

template <class T, int Size>
class SlopeRows {
 public:
  /// The first call of next() gives row `y`.
  SlopeRows(const StencilJob& job, bool l2, const Band& band, int y, Arena& arena)
      : job_(job),
        rows_(job, band, arena),
        l2_(l2),
        y_(y),
        padded_(arena.take<T>(rows_.padded_pitch())),
        of_channels_(arena.take<Slope>(job.row_elements())) {
    for (int tap = 0; tap < Size; ++tap) {
      derived_[tap] = arena.take<Sum>(job.row_elements());
      smoothed_[tap] = arena.take<Sum>(job.row_elements());
    }
    for (int tap = 0; tap + 1 < Size; ++tap) add_row(tap);
  }

  void next(Slope* slopes) {
    add_row(Size - 1);
    const int width = job_.source.width;
    const int channels = job_.source.channels;
    const int y = y_++;
    if (y < 0 || y >= job_.source.height) return static_cast<void>(std::fill_n(slopes, width, 0));
    Slope* of_each = channels == 1 ? slopes : of_channels_;
    l2_ ? go_down<true>(of_each) : go_down<false>(of_each);
    if (channels == 1) return;
    with_channels(channels, [&](auto count) HWY_ATTR {
      const Slope* HWY_RESTRICT all = of_channels_;
      for (int x = 0; x < width; ++x) {
        Slope best = all[x * count];
        for (int c = 1; c < count; ++c) best = stronger(best, all[x * count + c]);
        slopes[x] = best;
      }
    });
  }

 private:
  using Sum = HostGradientSum<T, Size>;

  // The job's window has one more pixel on each side than Sobel's.
  void add_row(int tap) {
    std::rotate(derived_, derived_ + 1, derived_ + Size);
    std::rotate(smoothed_, smoothed_ + 1, smoothed_ + Size);
    std::copy_n(rows_.source<T>(y_, tap + 1), job_.row_elements(), padded_ + rows_.before());
    rows_.pad(padded_, [](int /*channel*/) { return T{}; });
    go_across(padded_ + job_.source.channels, derived_[Size - 1], smoothed_[Size - 1]);
  }

  HWY_NOINLINE HWY_FLATTEN void go_across(const T* row, Sum* HWY_RESTRICT differences,
                                          Sum* HWY_RESTRICT sums) const {
    const std::ptrdiff_t step = job_.source.channels;
    for (int i = 0, count = job_.row_elements(); i < count; ++i) {
      Sum taps[Size];
      for (int tap = 0; tap < Size; ++tap) taps[tap] = widened<Sum>(row[i + tap * step]);
      differences[i] = derived(taps);
      sums[i] = smoothed(taps);
    }
  }

  template <bool L2>
  HWY_NOINLINE HWY_FLATTEN void go_down(Slope* HWY_RESTRICT slopes) const {
    for (int i = 0, count = job_.row_elements(); i < count; ++i) {
      Sum differences[Size];
      Sum sums[Size];
      for (int tap = 0; tap < Size; ++tap) {
        differences[tap] = derived_[tap][i];
        sums[tap] = smoothed_[tap][i];
      }
      slopes[i] = slope_of<T, Size>(smoothed(differences), derived(sums), L2);
    }
  }

  const StencilJob& job_;
  BandRows rows_;
  bool l2_;
  int y_;
  T* padded_;
  Slope* of_channels_;
  Sum* derived_[Size] = {};
  Sum* smoothed_[Size] = {};
};

template <class T, int Size>
void find_peaks(const StencilJob& job, const Edges& edges, const Band& band, Arena& arena) {
  const int width = job.source.width;
  const EdgeLimits limits(job, edges);
  SlopeRows<T, Size> rows(job, edges.l2, band, band.begin - 1, arena);
  auto* flags = arena.take<std::uint8_t>(width + kWordPixels);
  Slope* slopes[3];
  for (Slope*& row : slopes) {
    row = arena.take<Slope>(width + kLanes + 1) + kLanes;
    row[-1] = row[width] = 0;
  }
  rows.next(slopes[1]);
  rows.next(slopes[2]);
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    std::rotate(slopes, slopes + 1, slopes + 3);
    rows.next(slopes[2]);
    flag_peaks(slopes[0], slopes[1], slopes[2], limits, width, flags);
    pack_row(flags, width, edges.bits.words + edges.bits.index_of(static_cast<int>(band.item), y));
  }
}

}  // namespace

void edges_band(const StencilJob& job, const Edges& edges, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&]<class T>(T) {
    with_small_side(Edges::size(job),
                    [&](auto size) { find_peaks<T, size()>(job, edges, band, arena); });
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(edges_band);

void find_edges_on_cpu(ContextState& state, const StencilJob& job, const Edges& edges) {
  for_each_stencil_band(state, job, 8, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(edges_band)(job, edges, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
