// Non-temporal stores, which bypass the cache and so avoid reading lines that will only be
// overwritten. Included once per target.
#if defined(SUBTEXEL_SIMD_STREAMING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_STREAMING_INL
#undef SUBTEXEL_SIMD_STREAMING_INL
#else
#define SUBTEXEL_SIMD_STREAMING_INL
#endif

#include <hwy/cache_control.h>

#include "base/batch.hpp"
#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

inline constexpr bool kCanStream = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;
inline constexpr int kLineBytes = 64;

/// Whether the target is large enough for non-temporal stores. A smaller one may still be in the
/// cache when it is next read. A task that streams must end with hwy::FlushStream().
inline bool is_worth_streaming(const Batch& target) {
  constexpr double kLeastBytes = 12 << 20;
  const double rows = static_cast<double>(target.count()) * target.height;
  return kCanStream && rows * static_cast<double>(target.row_size()) >= kLeastBytes;
}

/// How many of `count` units of `size` bytes come before the first that starts a cache line.
inline int units_before_line(const void* first, int size, int count) {
  const auto address = reinterpret_cast<std::intptr_t>(first);
  for (int unit = 0; unit < lesser(count, kLineBytes); ++unit) {
    if ((address + std::intptr_t{unit} * size) % kLineBytes == 0) return unit;
  }
  return count;
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
