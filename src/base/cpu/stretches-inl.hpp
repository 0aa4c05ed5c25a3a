// What the decoders of YUV and mosaics share. Included once per target.
#if defined(SUBTEXEL_CPU_STRETCHES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_CPU_STRETCHES_INL
#undef SUBTEXEL_CPU_STRETCHES_INL
#else
#define SUBTEXEL_CPU_STRETCHES_INL
#endif

#include <algorithm>
#include <array>

#include "base/cpu/arena.hpp"
#include "base/load.hpp"
#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

inline constexpr int kStretch = 512;
// The elements of a stretch's buffer. It is longer than kStretch, since decoding starts and ends on
// even columns, reads neighbours on each side, and writes whole vectors.
inline constexpr int kRoom = kStretch + 64;

template <class T>
using Planes = std::array<T*, 3>;

template <int Stride, class T>
void pick(const T* HWY_RESTRICT samples, int count, T* HWY_RESTRICT picked) {
  for (int i = 0; i < count; ++i) picked[i] = samples[Stride * i];
}

/// Returns `count` contiguous samples: those at `first` if they already are, or else a copy in
/// `buffer`.
template <class T>
const T* packed_samples(const std::uint8_t* first, std::int64_t stride, int count, T* buffer) {
  const auto* samples = reinterpret_cast<const T*>(first);
  const std::int64_t step = stride / int{sizeof(T)};
  if (step == 1) return samples;
  if (step == 2 || step == 4) {
    (step == 2 ? pick<2, T> : pick<4, T>)(samples, count, buffer);
  } else {
    for (int i = 0; i < count; ++i) buffer[i] = samples[step * i];
  }
  return buffer;
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
