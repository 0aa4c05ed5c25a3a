// Medians of bytes in a time that does not grow with the window, after Perreault and Hebert (2007).
//
// Each column of a tile keeps a histogram of its pixels in the window's rows, and the window's
// histogram is the sum of those of its columns. A histogram has two levels: 16 coarse bins for the
// high nibble, and under each of those 16 fine bins for the low nibble. The window updates a set of
// fine bins only when the median lies in it. Counts are cumulative, so one vector comparison finds
// a bin.
#include <algorithm>
#include <array>

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/byte_median.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr int kBins = 16;

struct alignas(32) Counts {
  static constexpr hn::CappedTag<std::int16_t, kBins> kTag{};
  static constexpr int kStep = static_cast<int>(hn::MaxLanes(kTag));

  template <int Sign>
  HWY_INLINE void add(const Counts& other) {
    for (int i = 0; i < kBins; i += kStep) {
      const auto own = hn::Load(kTag, up_to + i);
      const auto change = hn::Load(kTag, other.up_to + i);
      hn::Store(Sign > 0 ? hn::Add(own, change) : hn::Sub(own, change), kTag, up_to + i);
    }
  }

  /// The bin of the value that has `rank` others before it.
  [[nodiscard]] HWY_INLINE int bin_of(int rank) const {
    const auto limit = hn::Set(kTag, static_cast<std::int16_t>(rank + 1));
    std::size_t bins = 0;
    for (int i = 0; i < kBins; i += kStep)
      bins += hn::CountTrue(kTag, hn::Lt(hn::Load(kTag, up_to + i), limit));
    return static_cast<int>(bins);
  }

  std::int16_t up_to[kBins];
};

/// kSingles[b] is the cumulative histogram of a single value in bin b.
constexpr auto kSingles = [] {
  std::array<Counts, kBins> singles{};
  for (std::size_t bin = 0; bin < kBins; ++bin)
    std::fill(singles.at(bin).up_to + bin, singles.at(bin).up_to + kBins, 1);
  return singles;
}();

class ByteMedian {
 public:
  ByteMedian(const StencilJob& job, const Band& band, Arena& arena)
      : job_(job),
        rows_(job, band, arena),
        band_(band),
        tile_width_(std::min(std::max(512, 4 * job.size.width), job.source.width)),
        pitch_(tile_width_ + job.size.width),
        coarse_(arena.take<Counts>((1 + kBins) * pitch_)),
        fine_(coarse_ + pitch_),
        elements_(arena.take<int>(pitch_)) {}

  void run() {
    for (int left = 0; left < job_.source.width; left += tile_width_) {
      for (int c = 0; c < job_.source.channels; ++c)
        run_tile(left, std::min(tile_width_, job_.source.width - left), c);
    }
  }

 private:
  void run_tile(int left, int width, int channel) {
    const int channels = job_.source.channels;
    const int columns = width + job_.size.width - 1;
    std::fill_n(coarse_, (1 + kBins) * pitch_, Counts{});
    for (int i = 0; i < columns; ++i) {
      const int x = job_.column_at(left, i);
      elements_[i] = x < 0 ? -1 : x * channels + channel;
    }
    const auto fill = job_.fill_of<std::uint8_t>(channel);
    const int last = job_.size.height - 1;
    for (int tap = 0; tap < last; ++tap) add_row<1>(band_.begin, tap, columns, fill);
    for (int y = band_.begin; y < band_.end; ++y) {
      add_row<1>(y, last, columns, fill);
      slide(width, rows_.target<std::uint8_t>(y) + left * channels + channel);
      add_row<-1>(y, 0, columns, fill);
    }
  }

  template <int Sign>
  HWY_NOINLINE void add_row(int y, int tap, int columns, std::uint8_t fill) const {
    allow_interrupt();
    const auto* row = rows_.source<std::uint8_t>(y, tap);
    const int* elements = elements_;
    Counts* coarse = coarse_;
    Counts* fine = fine_;
    const std::ptrdiff_t pitch = pitch_;
    for (int i = 0; i < columns; ++i) {
      const std::uint8_t value = elements[i] < 0 ? fill : row[elements[i]];
      coarse[i].add<Sign>(kSingles[value / kBins]);
      fine[value / kBins * pitch + i].add<Sign>(kSingles[value % kBins]);
    }
  }

  HWY_NOINLINE void slide(int width, std::uint8_t* target) const {
    const int taps = job_.size.width;
    const int channels = job_.source.channels;
    const auto rank = static_cast<int>(job_.area() / 2);
    const Counts* coarse_columns = coarse_;
    const Counts* fine_columns = fine_;
    const std::ptrdiff_t pitch = pitch_;
    Counts coarse{};
    Counts fine[kBins];
    int fine_at[kBins];  // the x at which each fine histogram was last updated
    std::fill_n(fine_at, kBins, -taps);
    for (int i = 0; i + 1 < taps; ++i) coarse.add<1>(coarse_columns[i]);
    for (int x = 0; x < width; ++x, target += channels) {
      coarse.add<1>(coarse_columns[x + taps - 1]);
      const int high = coarse.bin_of(rank);
      const int below = high > 0 ? coarse.up_to[high - 1] : 0;
      coarse.add<-1>(coarse_columns[x]);
      const Counts* columns = fine_columns + high * pitch;
      Counts& own = fine[high];
      if (2 * (x - fine_at[high]) >= taps) {
        own = {};
        for (int i = x; i < x + taps; ++i) own.add<1>(columns[i]);
      } else {
        for (int i = fine_at[high]; i < x; ++i) {
          own.add<-1>(columns[i]);
          own.add<1>(columns[i + taps]);
        }
      }
      fine_at[high] = x;
      *target = static_cast<std::uint8_t>(high * kBins + own.bin_of(rank - below));
    }
  }

  const StencilJob& job_;
  BandRows rows_;
  Band band_;
  int tile_width_;
  std::ptrdiff_t pitch_;
  Counts* coarse_;
  Counts* fine_;   // indexed as [coarse bin][column]
  int* elements_;  // where each column lies in a row, or -1 for the fill
};

}  // namespace

void byte_median_band(const StencilJob& job, const Band& band, Arena& arena) {
  ByteMedian(job, band, arena).run();
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(byte_median_band);

void byte_median_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, 40, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(byte_median_band)(job, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
