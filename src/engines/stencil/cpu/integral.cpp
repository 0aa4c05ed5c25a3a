// Each band sums the columns above it for itself, so that bands need not wait for each other.
#include "engines/stencil/cpu/rows.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stencil/cpu/integral.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <class Sum, class Target>
HWY_NOINLINE void sum_across(const Sum* columns, int count, int channels, Target* target) {
  for (int c = 0; c < channels; ++c) {
    Sum sum = 0;
    target[c] = 0;
    for (int i = c; i < count; i += channels) {
      sum += columns[i];
      target[i + channels] = from_sum<Target>(sum);
    }
  }
}

/// sums[i] is the sum of its channel's elements up to element i. This continues them over `part`,
/// and a pixel of zeros lies before the first.
template <class T>
HWY_INLINE void sum_prefixes(const T* row, Interval part, int channels, std::int32_t* sums) {
  const int count = part.end();
  int i = part.first;
  if constexpr (sizeof(T) == 1) {
    const hn::Full128<std::uint16_t> narrow;
    const hn::Full128<std::int32_t> wide;
    auto before = hn::Set(wide, sums[i - 1]);
    for (; channels == 1 && i + 8 <= count; i += 8) {
      auto own = hn::PromoteTo(narrow, hn::LoadU(hn::Full64<T>(), row + i));
      own = hn::Add(own, hn::ShiftLeftLanes<1>(narrow, own));
      own = hn::Add(own, hn::ShiftLeftLanes<2>(narrow, own));
      own = hn::Add(own, hn::ShiftLeftLanes<4>(narrow, own));
      const auto low = hn::BitCast(wide, hn::InterleaveLower(narrow, own, hn::Zero(narrow)));
      const auto high = hn::BitCast(wide, hn::InterleaveUpper(narrow, own, hn::Zero(narrow)));
      hn::StoreU(hn::Add(before, low), wide, sums + i);
      hn::StoreU(hn::Add(before, high), wide, sums + i + 4);
      before = hn::Add(before, hn::Broadcast<3>(high));
    }
  }
  for (int c = 0; c < channels; ++c) {
    std::int32_t sum = sums[i + c - channels];
    for (int at = i + c; at < count; at += channels) sums[at] = sum += row[at];
  }
}

// Integer sums of unsigned pixels never shrink, so a row is the one above plus its own prefixes,
// even where that one has saturated.
template <class T, class Target>
void continue_band(const StencilJob& job, const BandRows& rows, const Band& band, Arena& arena) {
  using Unsigned = std::make_unsigned_t<Target>;
  const int count = job.row_elements();
  const int channels = job.source.channels;
  auto* HWY_RESTRICT prefixes = std::fill_n(arena.take<std::int32_t>(count + 4), 4, 0);
  for (int y = band.begin + 1; y < band.end; ++y) {
    allow_interrupt();
    const T* source = rows.source<T>(y - 1, 0);
    const Unsigned* HWY_RESTRICT above = rows.target<Unsigned>(y - 1) + channels;
    Unsigned* HWY_RESTRICT target = std::fill_n(rows.target<Unsigned>(y), channels, Unsigned{});
    // The next row's lines are asked for along the way, so that memory is never idle.
    constexpr int kStretch = 128;
    for (int first = 0; first < count; first += kStretch) {
      const int end = std::min(first + kStretch, count);
      for (int i = first; i < end; i += 64 / int{sizeof(Target)})
        rows.prefetch_target(y + 1, std::ptrdiff_t{i} * int{sizeof(Target)});
      sum_prefixes(source, {first, end - first}, channels, prefixes);
      for (int i = first; i < end; ++i) {
        const Unsigned sum = above[i] + static_cast<std::uint32_t>(prefixes[i]);
        target[i] = sizeof(Target) == 4 ? lesser<Unsigned>(sum, INT32_MAX) : sum;
      }
    }
  }
}

template <class T>
void run_band(const StencilJob& job, const Band& band, Arena& arena) {
  using Sum = WideSum<T>;
  const BandRows rows(job, band, arena);
  const int count = job.row_elements();
  Sum* columns = arena.take<Sum>(count);
  std::fill_n(columns, count, Sum{});
  for (int y = 0; y < band.end; ++y) {
    allow_interrupt();
    if (y > 0) {
      const T* row = rows.source<T>(y - 1, 0);
      for (int i = 0; i < count; ++i) columns[i] += widened<Sum>(row[i]);
    }
    if (y < band.begin) continue;
    with_element<TypeSet::sum>(job.target.type, [&](auto element) {
      sum_across(columns, count, job.source.channels, rows.target<decltype(element)>(y));
    });
    if constexpr (std::is_unsigned_v<T>) {
      if (job.source.width >= INT32_MAX >> 8 * sizeof(T)) continue;
      if (job.target.type == Type::int32)
        return continue_band<T, std::int32_t>(job, rows, band, arena);
      if (job.target.type == Type::int64)
        return continue_band<T, std::int64_t>(job, rows, band, arena);
    }
  }
}

}  // namespace

void integral_band(const StencilJob& job, const Band& band, Arena& arena) {
  with_element<TypeSet::filter>(
      job.source.type, [&](auto element) { run_band<decltype(element)>(job, band, arena); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(integral_band);

void integral_on_cpu(ContextState& state, const StencilJob& job) {
  for_each_stencil_band(state, job, 1, [&](const Band& band, Arena& arena) {
    HWY_DYNAMIC_DISPATCH(integral_band)(job, band, arena);
  });
}

}  // namespace subtexel::detail
#endif
