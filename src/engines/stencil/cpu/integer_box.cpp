// The box blur of integers on the CPU. Each column keeps a running sum of the window's rows. A
// prefix sum of those is taken along each row, and a window's sum is the difference of two of its
// entries. The prefix sums may wrap around at 2^32, which leaves the differences correct.
#include "engines/stencil/cpu/integer_box.hpp"

#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/order.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/integer_box.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using Sum = std::uint32_t;

/// totals[i] = totals[i - Channels] + sums[i], from zero, for whole vectors.
template <int Channels>
void accumulate(const Sum* HWY_RESTRICT sums, int count, Sum* HWY_RESTRICT totals) {
  const hn::ScalableTag<Sum> d;
#if HWY_TARGET == HWY_AVX2
  // Shift within 128-bit blocks where possible, since a permutation across all lanes takes 8 cycles
  // on AMD's cores.
  if constexpr (Channels == 1) {
    auto earlier = hn::Zero(d);
    for (int i = 0; i < count; i += kLanes) {
      auto own = hn::LoadU(d, sums + i);
      own += hn::ShiftLeftLanes<1>(d, own);
      own += hn::ShiftLeftLanes<2>(d, own);
      const auto block = hn::Broadcast<3>(own);
      const auto other = hn::SwapAdjacentBlocks(block);
      hn::Store(own + hn::ConcatUpperLower(d, other, hn::Zero(d)) + earlier, d, totals + i);
      earlier += block + other;
    }
    return;
  }
#endif
  // For each lane, the last lane of the previous vector that holds the same channel.
  alignas(64) std::int32_t latest[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) latest[lane] = kLanes - Channels + lane % Channels;
  const VI32 lanes = hn::Iota(DI32(), 0);
  auto total = hn::Zero(d);
  for (int i = 0; i < count; i += kLanes) {
    auto own = hn::LoadU(d, sums + i);
    HWY_UNROLL(4)
    for (int distance = Channels; distance < kLanes; distance *= 2) {
      const VI32 from = hn::Sub(lanes, hn::Set(DI32(), distance));
      const auto indices = hn::IndicesFromVec(d, hn::Max(from, hn::Zero(DI32())));
      const auto outside = hn::RebindMask(d, hn::Lt(from, hn::Zero(DI32())));
      own = hn::Add(own, hn::IfThenZeroElse(outside, hn::TableLookupLanes(own, indices)));
    }
    total = hn::Add(own, hn::TableLookupLanes(total, hn::SetTableIndices(d, latest)));
    hn::Store(total, d, totals + i);
  }
}

template <class T>
class BoxBand {
 public:
  BoxBand(const StencilJob& job, const Band& band, Arena& arena)
      : job_(job),
        rows_(job, band, arena),
        count_(job.row_elements()),
        padded_(arena.take<Sum>(rows_.padded_pitch() + kLanes) + (-rows_.before() & (kLanes - 1))),
        totals_(arena.take<Sum>(rows_.padded_pitch() + kLanes) + kLanes),
        accumulate_(with_channels(job.source.channels,
                                  [](auto count) { return accumulate<decltype(count)::value>; })) {
    std::fill_n(totals_ - kLanes, kLanes, 0);
  }

  void run(const Band& band) const {
    const int taps = job_.size.height;
    Sum* sums = padded_ + rows_.before();
    std::fill_n(sums, count_, 0);
    for (int tap = 0; tap < taps; ++tap) add_row(rows_.source<T>(band.begin, tap), sums);
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      if (y > band.begin)
        exchange_row(rows_.source<T>(y, taps - 1), rows_.source<T>(y - 1, 0), sums);
      rows_.pad(padded_, [&](int c) { return Sum{key_of(job_.fill_of<T>(c))} * unsigned(taps); });
      accumulate_(padded_, rows_.padded_elements(), totals_);
      write_row(y);
    }
  }

 private:
  HWY_NOINLINE void add_row(const T* HWY_RESTRICT row, Sum* HWY_RESTRICT sums) const {
    for (int i = 0, count = count_; i < count; ++i) sums[i] += key_of(row[i]);
  }

  HWY_NOINLINE void exchange_row(const T* HWY_RESTRICT entering, const T* HWY_RESTRICT leaving,
                                 Sum* HWY_RESTRICT sums) const {
    for (int i = 0, count = count_; i < count; ++i)
      sums[i] += static_cast<Sum>(key_of(entering[i]) - key_of(leaving[i]));
  }

  void write_row(int y) const {
    constexpr int kStretch = 256;
    for (int first = 0; first < count_; first += kStretch) {
      for (int i = first; i < first + kStretch; i += 64 / int{sizeof(T)}) {
        rows_.prefetch_source(y + 1, job_.size.height - 1, i * int{sizeof(T)});
        rows_.prefetch_target(y + 1, i * int{sizeof(T)});
      }
      write_means(totals_ + first - job_.source.channels, std::min(kStretch, count_ - first),
                  rows_.target<T>(y) + first);
    }
  }

  // NarrowMean::finish(), without its 64-bit product. The float quotient is within 1/32 of the true
  // one, so it rounds to the floor or to one more.
  HWY_INLINE void write_means(const Sum* HWY_RESTRICT before, int count,
                              T* HWY_RESTRICT target) const {
    const Sum* HWY_RESTRICT through = before + job_.size.width * job_.source.channels;
    const auto area = static_cast<int>(job_.area());
    const float reciprocal = 1 / static_cast<float>(area);
    int i = 0;
#if HWY_TARGET == HWY_AVX2
    if constexpr (sizeof(T) == 1) {
      const auto means = [&](int first) HWY_ATTR {
        const hn::ScalableTag<Sum> d;
        const VI32 dividend =
            hn::BitCast(DI32(), hn::LoadU(d, through + first) - hn::LoadU(d, before + first)) +
            hn::Set(DI32(), area >> 1);
        const VF32 quotient = hn::ConvertTo(DF32(), dividend) * hn::Set(DF32(), reciprocal);
        const VI32 mean = {_mm256_cvtps_epi32(quotient.raw)};
        return mean + hn::VecFromMask(DI32(), mean * hn::Set(DI32(), area) > dividend);
      };
      for (; i + kVectorBytes <= count; i += kVectorBytes) {
        hn::StoreU(pack_bytes_in_order(means(i), means(i + kLanes), means(i + 2 * kLanes),
                                       means(i + 3 * kLanes)),
                   DU8(), target + i);
      }
    }
#endif
    for (; i < count; ++i) {
      const int dividend = static_cast<int>(through[i] - before[i]) + (area >> 1);
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is not negative, and is corrected below.
      const auto mean = static_cast<int>(static_cast<float>(dividend) * reciprocal + 0.5F);
      target[i] = value_of<T>(static_cast<Key<T>>(mean * area > dividend ? mean - 1 : mean));
    }
  }

  const StencilJob& job_;
  BandRows rows_;
  int count_;
  Sum* padded_;
  Sum* totals_;
  decltype(&accumulate<1>) accumulate_;
};

}  // namespace

void integer_box_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    using T = decltype(element);
    if constexpr (std::is_integral_v<T>) BoxBand<T>(job, band, arena).run(band);
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(integer_box_band);

void integer_box_on_cpu(const StencilJob& job, const Band& band, Arena& arena) {
  HWY_DYNAMIC_DISPATCH(integer_box_band)(job, band, arena);
}

}  // namespace subtexel::detail
#endif
