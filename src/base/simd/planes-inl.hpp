// Packed pixels to a vector for each channel, and back. Included once per target.
#if defined(SUBTEXEL_SIMD_PLANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_PLANES_INL
#undef SUBTEXEL_SIMD_PLANES_INL
#else
#define SUBTEXEL_SIMD_PLANES_INL
#endif

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

template <class D, int Channels>
HWY_INLINE void load_planes(D d, const hn::TFromD<D>* pixels, hn::Vec<D> (&v)[Channels]) {
  if constexpr (Channels == 1) v[0] = hn::LoadU(d, pixels);
  if constexpr (Channels == 2) hn::LoadInterleaved2(d, pixels, v[0], v[1]);
  if constexpr (Channels == 3) hn::LoadInterleaved3(d, pixels, v[0], v[1], v[2]);
  if constexpr (Channels == 4) hn::LoadInterleaved4(d, pixels, v[0], v[1], v[2], v[3]);
}

template <class D, int Channels>
HWY_INLINE void store_planes(const hn::Vec<D> (&v)[Channels], D d, hn::TFromD<D>* pixels) {
  if constexpr (Channels == 1) hn::StoreU(v[0], d, pixels);
  if constexpr (Channels == 2) hn::StoreInterleaved2(v[0], v[1], d, pixels);
  if constexpr (Channels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, pixels);
  if constexpr (Channels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, pixels);
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
