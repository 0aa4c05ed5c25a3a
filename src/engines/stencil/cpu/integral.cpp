// The summed-area table on the CPU. A row of it is the prefix sum of the column sums above that
// row. Each band computes the column sums above it for itself, so that bands need not wait for each
// other.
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

/// Extends a row's prefix sums over `part`: sums[i] becomes the sum of element i and all earlier
/// ones of its channel. The `channels` entries before sums[0] must be 0.
template <class T>
HWY_INLINE void sum_prefixes(const T* row, Interval part, int channels, std::int32_t* sums) {
  for (int c = 0; c < channels; ++c) {
    std::int32_t sum = sums[part.first + c - channels];
    for (int at = part.first + c; at < part.end(); at += channels) sums[at] = sum += row[at];
  }
}

constexpr int kStretch = 128;

/// For kStretch grey bytes, sets target[i] to above[i] plus the row's prefix sum up to i. `before`
/// is the sum of the row before the stretch, and the result is its sum to the end of the stretch.
template <class Unsigned>
HWY_INLINE std::int32_t continue_grey(const std::uint8_t* row, std::int32_t before,
                                      const Unsigned* HWY_RESTRICT above,
                                      Unsigned* HWY_RESTRICT target) {
  constexpr int kInBlock = 8;  // lane shifts stay within a 128-bit block of 8 lanes
  const DU16 narrow;
  alignas(64) std::uint16_t in_block[kStretch];
  for (int i = 0; i < kStretch; i += 2 * kLanes) {
    auto own = hn::BitCast(narrow, load_widened(row + i));
    own = hn::Add(own, hn::ShiftLeftLanes<1>(narrow, own));
    own = hn::Add(own, hn::ShiftLeftLanes<2>(narrow, own));
    hn::Store(hn::Add(own, hn::ShiftLeftLanes<4>(narrow, own)), narrow, in_block + i);
  }
  const hn::CappedTag<Unsigned, kInBlock> d;
  const hn::Rebind<std::uint32_t, decltype(d)> words;
  const hn::Rebind<std::uint16_t, decltype(d)> halves;
  for (int block = 0; block < kStretch; block += kInBlock) {
    const auto start = hn::Set(words, static_cast<std::uint32_t>(before));
    for (int i = block; i < block + kInBlock; i += static_cast<int>(hn::Lanes(d))) {
      const auto prefixes = hn::Add(start, hn::PromoteTo(words, hn::LoadU(halves, in_block + i)));
      if constexpr (sizeof(Unsigned) == 4) {
        const auto sums = hn::Add(hn::LoadU(d, above + i), prefixes);
        hn::StoreU(hn::Min(sums, hn::Set(d, INT32_MAX)), d, target + i);
      } else {
        hn::StoreU(hn::Add(hn::LoadU(d, above + i), hn::PromoteTo(d, prefixes)), d, target + i);
      }
    }
    before += in_block[block + kInBlock - 1];
  }
  return before;
}

// Computes each row of a band after the first as the row above plus the source row's prefix sums.
// Sums of unsigned pixels never decrease, so this is right even where the row above has saturated.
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
    // Prefetch the next target row along the way, so that memory is never idle.
    for (int first = 0; first < count; first += kStretch) {
      const int end = std::min(first + kStretch, count);
      for (int i = first; i < end; i += 64 / int{sizeof(Target)})
        rows.prefetch_target(y + 1, std::ptrdiff_t{i} * int{sizeof(Target)});
      if constexpr (sizeof(T) == 1) {
        if (channels == 1 && end - first == kStretch) {
          prefixes[end - 1] =
              continue_grey(source + first, prefixes[first - 1], above + first, target + first);
          continue;
        }
      }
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
