// to_float() and from_float() over arrays. Included once per target.
#if defined(SUBTEXEL_SIMD_ELEMENTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_ELEMENTS_INL
#undef SUBTEXEL_SIMD_ELEMENTS_INL
#else
#define SUBTEXEL_SIMD_ELEMENTS_INL
#endif

#include "base/element.hpp"
#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Highway's emulation converts float16 wrongly, so there the scalar loops below take it all.
template <class T>
inline constexpr bool kConvertsInVectors = HWY_TARGET != HWY_EMU128 || !std::is_same_v<T, Half>;

template <class T>
HWY_INLINE VF32 load_as_float(const T* source) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(DF32(), source);
  } else if constexpr (std::is_same_v<T, Half>) {
    const auto bits = hn::LoadU(hn::Rebind<std::uint16_t, DF32>(), &source->bits);
    return hn::PromoteTo(DF32(), hn::BitCast(hn::Rebind<hwy::float16_t, DF32>(), bits));
  } else {
    return hn::ConvertTo(DF32(), hn::PromoteTo(DI32(), hn::LoadU(hn::Rebind<T, DF32>(), source)));
  }
}

template <class T>
HWY_INLINE void store_from_float(VF32 values, T* target) {
  if constexpr (std::is_same_v<T, float>) {
    hn::StoreU(values, DF32(), target);
  } else if constexpr (std::is_same_v<T, Half>) {
    const hn::Rebind<std::uint16_t, DF32> bits;
    const auto halves = hn::DemoteTo(hn::Rebind<hwy::float16_t, DF32>(), values);
    hn::StoreU(hn::BitCast(bits, halves), bits, &target->bits);
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    const hn::Rebind<T, DF32> narrow;
    const VF32 number = hn::IfThenElseZero(hn::Eq(values, values), values);
    const VF32 clamped = hn::Clamp(number, hn::Set(DF32(), -32768), hn::Set(DF32(), 32767));
    const VF32 magic = hn::Set(DF32(), 0x1.8p23F);
    const VI32 integers =
        hn::Sub(hn::BitCast(DI32(), hn::Add(clamped, magic)), hn::BitCast(DI32(), magic));
    hn::StoreU(hn::DemoteTo(narrow, integers), narrow, target);
  } else {
    const hn::Rebind<T, DF32> narrow;
    const VF32 positive = hn::IfThenElseZero(hn::Gt(values, hn::Zero(DF32())), values);
    const VF32 magic = hn::Set(DF32(), 0x1p23F);
    const VF32 rounded = hn::Add(hn::Min(positive, hn::Set(DF32(), kFullScale<T>)), magic);
    const VI32 integers = hn::Xor(hn::BitCast(DI32(), rounded), hn::BitCast(DI32(), magic));
    hn::StoreU(hn::DemoteTo(narrow, integers), narrow, target);
  }
}

template <class T>
void load_floats(const T* source, int count, float* target) {
  int i = 0;
  for (; kConvertsInVectors<T> && i + kLanes <= count; i += kLanes) {
    hn::StoreU(load_as_float(source + i), DF32(), target + i);
  }
  for (; i < count; ++i) target[i] = to_float(source[i]);
}

template <class T>
void store_floats(const float* source, int count, T* target) {
  int i = 0;
#if HWY_TARGET == HWY_AVX2
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    // The minimum keeps a NaN, which converts to the most negative integer.
    const auto level = [&](int v) HWY_ATTR {
      const __m256 values = hn::LoadU(DF32(), source + i + v * kLanes).raw;
      return VI32{_mm256_cvtps_epi32(_mm256_min_ps(_mm256_set1_ps(255), values))};
    };
    for (; i + kVectorBytes <= count; i += kVectorBytes)
      hn::StoreU(pack_bytes_in_order(level(0), level(1), level(2), level(3)), DU8(), target + i);
  }
#endif
  for (; kConvertsInVectors<T> && i + kLanes <= count; i += kLanes) {
    store_from_float(hn::LoadU(DF32(), source + i), target + i);
  }
  for (; i < count; ++i) target[i] = from_float<T>(source[i]);
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
