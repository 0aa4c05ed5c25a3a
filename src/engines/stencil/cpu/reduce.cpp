// Erode, dilate and float64 box sums on the CPU, as loops over rows that the compiler vectorises.
//
// The vertical pass is a form of van Herk/Gil-Werman. For a block of output rows, it reduces the
// source rows that all their windows share once. Each output adds a suffix of the rows above those,
// and a prefix of the rows below.
//
// The horizontal pass reduces spans of 1, 2, 4, ... pixels, each from two of the length before. A
// window is then one span for each set bit of its width.
#include "engines/stencil/cpu/integer_box.hpp"
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/reduce.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class Reducer>
class ReduceBand {
 public:
  ReduceBand(const StencilJob& job, const Reducer& reducer, const Band& band, Arena& arena)
      : job_(job),
        reducer_(reducer),
        rows_(job, band, arena),
        count_(job.row_elements()),
        pitch_(rows_.padded_pitch()),
        block_(std::min({job.size.height, band.end - band.begin, kMostRows})),
        suffixes_(arena.take<Value>(block_ * pitch_)),
        prefix_(arena.take<Value>(pitch_)),
        columns_(arena.take<Value>(pitch_)),
        spans_{arena.take<Value>(pitch_), arena.take<Value>(pitch_)},
        total_(arena.take<Value>(pitch_)) {
    for (int c = 0; job.border == Border::constant && c < job.source.channels; ++c) {
      for (int tap = 0; tap < job.size.height; ++tap)
        fills_[c] = Reducer::combine(fills_[c], reducer.lift(job.fill_of<T>(c)));
    }
  }

  void run(const Band& band) {
    const int taps = job_.size.height;
    for (int top = band.begin; top < band.end; top += block_) {
      Value* common = suffixes_ + (block_ - 1) * pitch_;
      std::fill_n(common, count_, Value{});
      for (int tap = block_ - 1; tap < taps; ++tap) add_row(rows_.source<T>(top, tap), common);
      for (int r = block_ - 2; r >= 0; --r)
        extend(rows_.source<T>(top, r), suffixes_ + (r + 1) * pitch_, suffixes_ + r * pitch_);
      std::fill_n(prefix_, count_, Value{});
      for (int r = 0; r < std::min(block_, band.end - top); ++r) {
        if (r > 0) add_row(rows_.source<T>(top, taps - 1 + r), prefix_);
        combine(suffixes_ + r * pitch_, prefix_, count_, columns_ + rows_.before());
        write_row(top + r);
      }
    }
  }

 private:
  using T = typename Reducer::Element;
  using Value = typename Reducer::Value;
  static constexpr int kMostRows = 32;

  void write_row(int y) const {
    allow_interrupt();
    rows_.pad(columns_, [&](int c) { return fills_[c]; });
    // The row is taken in stretches, so that the spans of go_across() stay in the L1 cache.
    const int stretch = std::max(2048 / int{sizeof(Value)}, 16 * rows_.before());
    for (int first = 0; first < count_; first += stretch) {
      const int count = std::min(stretch, count_ - first);
      for (int i = first; i < first + count; i += 64 / int{sizeof(T)}) {
        rows_.prefetch_source(y + 1, job_.size.height - 1, i * int{sizeof(T)});
        rows_.prefetch_target(y + 1, i * int{sizeof(T)});
      }
      go_across(columns_ + first, count, rows_.target<T>(y) + first);
    }
  }

  HWY_NOINLINE void add_row(const T* HWY_RESTRICT row, Value* HWY_RESTRICT values) const {
    const Reducer reducer = reducer_;
    for (int i = 0, count = count_; i < count; ++i)
      values[i] = Reducer::combine(values[i], reducer.lift(row[i]));
  }

  HWY_NOINLINE void extend(const T* HWY_RESTRICT row, const Value* HWY_RESTRICT values,
                           Value* HWY_RESTRICT results) const {
    const Reducer reducer = reducer_;
    for (int i = 0, count = count_; i < count; ++i)
      results[i] = Reducer::combine(values[i], reducer.lift(row[i]));
  }

  // `results` may be `a`.
  static HWY_NOINLINE void combine(const Value* a, const Value* b, int count, Value* results) {
    for (int i = 0; i < count; ++i) results[i] = Reducer::combine(a[i], b[i]);
  }

  HWY_NOINLINE void go_across(const Value* spans, int count, T* HWY_RESTRICT target) const {
    const int channels = job_.source.channels;
    const int taps = job_.size.width;
    std::fill_n(total_, count, Value{});
    int covered = 0;
    int spare = 0;
    for (int length = 1; 2 * length <= taps; length *= 2, spare ^= 1) {
      if ((taps & length) != 0) {
        combine(total_, spans + covered * channels, count, total_);
        covered += length;
      }
      combine(spans, spans + length * channels, count + (taps - 2 * length) * channels,
              spans_[spare]);
      spans = spans_[spare];
    }
    const Reducer reducer = reducer_;
    const Value* total = total_;
    const Value* last = spans + covered * channels;
    for (int i = 0; i < count; ++i) target[i] = reducer.finish(Reducer::combine(total[i], last[i]));
  }

  const StencilJob& job_;
  Reducer reducer_;
  BandRows rows_;
  int count_;
  std::ptrdiff_t pitch_;
  int block_;
  Value* suffixes_;
  Value* prefix_;
  Value* columns_;
  Value* spans_[2];
  Value* total_;
  Value fills_[4] = {};
};

/// For bytes in a small square, reading every tap in one loop for each pass is faster than sharing
/// partial results.
template <int Side, bool Least>
void small_extreme_band(const StencilJob& job, const Band& band, Arena& arena) {
  const BandRows rows(job, band, arena);
  const int count = job.row_elements();
  const std::ptrdiff_t channels = job.source.channels;
  std::uint8_t* padded = arena.take<std::uint8_t>(rows.padded_pitch());
  const auto pick = [count](const std::uint8_t* const(&taps)[Side], std::uint8_t* results)
                        HWY_ATTR {
                          const hn::ScalableTag<std::uint8_t> d;
                          constexpr int kStep = static_cast<int>(hn::MaxLanes(d));
                          for (int next = 0; next < count; next += kStep) {
                            const int i = std::min(next, count - kStep);
                            auto best = hn::LoadU(d, taps[0] + i);
                            for (int tap = 1; tap < Side; ++tap) {
                              const auto values = hn::LoadU(d, taps[tap] + i);
                              best = Least ? hn::Min(best, values) : hn::Max(best, values);
                            }
                            hn::StoreU(best, d, results + i);
                          }
                        };
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const std::uint8_t* taps[Side];
    for (int tap = 0; tap < Side; ++tap) taps[tap] = rows.source<std::uint8_t>(y, tap);
    pick(taps, padded + rows.before());
    rows.pad(padded, [&](int c) { return job.fill_of<std::uint8_t>(c); });
    for (int tap = 0; tap < Side; ++tap) taps[tap] = padded + tap * channels;
    pick(taps, rows.target<std::uint8_t>(y));
  }
}

}  // namespace

void reduce_band(const StencilJob& job, Reduction reduction, const Band& band, Arena& arena) {
  const int side = job.size.width;
  if (reduction != Reduction::mean && job.source.type == Type::uint8 && is_small_side(side) &&
      side == job.size.height && job.row_elements() >= HWY_MAX_BYTES) {
    return with_small_side(side, [&](auto known) {
      constexpr int kSide = decltype(known)::value;
      (reduction == Reduction::least ? small_extreme_band<kSide, true>
                                     : small_extreme_band<kSide, false>)(job, band, arena);
    });
  }
  with_reducer<false>(job, reduction, [&](auto reducer) {
    using Reducer = decltype(reducer);
    if constexpr (std::is_same_v<Reducer, NarrowMean<typename Reducer::Element>>) {
      integer_box_on_cpu(job, band, arena);
    } else {
      ReduceBand<Reducer>(job, reducer, band, arena).run(band);
    }
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(reduce_band);

void reduce_on_cpu(ContextState& state, const StencilJob& job, Reduction reduction) {
  for_each_stencil_band(state, job, 3, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(reduce_band)(job, reduction, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
