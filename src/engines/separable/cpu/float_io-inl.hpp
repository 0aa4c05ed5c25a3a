// What the floating-point resize does to pixels before and after filtering: type, linear light
// and alpha. Included once per target.
#if defined(SUBTEXEL_FLOAT_ENDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_FLOAT_ENDS_INL
#undef SUBTEXEL_FLOAT_ENDS_INL
#else
#define SUBTEXEL_FLOAT_ENDS_INL
#endif

#include "base/simd/elements-inl.hpp"
#include "base/srgb.hpp"
#include "engines/separable/cpu/float_tables.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// The lanes of interleaved pixels that hold alpha, for 2 or 4 channels.
HWY_INLINE hn::Mask<DF32> alpha_lanes(int channels) {
  const VI32 last = hn::Set(DI32(), channels - 1);
  return hn::RebindMask(DF32(), hn::Eq(hn::And(hn::Iota(DI32(), 0), last), last));
}

/// Each pixel's alpha, in all of its lanes.
HWY_INLINE VF32 spread_alpha(VF32 pixels, int channels) {
  return channels == 4 ? hn::Broadcast<3>(pixels) : hn::DupOdd(pixels);
}

/// Multiplies the colours of `pixels` by the alpha of `raw`, and copies that alpha to the result.
HWY_INLINE VF32 premultiplied(VF32 pixels, VF32 raw, int channels) {
  const VF32 alpha = spread_alpha(raw, channels);
  return hn::IfThenElse(alpha_lanes(channels), alpha, hn::Mul(pixels, alpha));
}

/// `count` packed elements become the floats to filter. Both arrays have room for whole vectors.
template <class T>
void decode_elements(const FloatTables& tables, int channels, const void* elements, int count,
                     float* HWY_RESTRICT spare, float* HWY_RESTRICT values) {
  const T* source = static_cast<const T*>(elements);
  const Recipe& recipe = tables.recipe;
  float* raw = recipe.linear_light ? spare : values;
  if (!recipe.linear_light || recipe.premultiply || sizeof(T) > 1) load_floats(source, count, raw);
  if (recipe.linear_light) {
    if constexpr (sizeof(T) == 1) {
      for (int i = 0; i < count; ++i) values[i] = tables.byte_light[source[i]];
    } else {
      for (int i = 0; i < count; ++i) values[i] = decode_light<T>(spare[i]);
    }
  }
  if (!recipe.premultiply) return;
  for (int i = 0; i < count; i += kLanes) {
    const VF32 pixels = hn::Load(DF32(), values + i);
    hn::Store(premultiplied(pixels, hn::Load(DF32(), raw + i), channels), DF32(), values + i);
  }
}

/// `count` filtered floats become packed elements. Overwrites both arrays.
template <class T>
void encode_elements(const Recipe& recipe, int channels, float* HWY_RESTRICT values, int count,
                     float* HWY_RESTRICT spare, void* elements) {
  if (recipe.has_headroom) {
    for (int i = 0; i < count; ++i) values[i] = without_headroom(values[i]);
  }
  const auto is_alpha = alpha_lanes(channels);
  for (int i = 0; recipe.premultiply && i < count; i += kLanes) {
    const VF32 sums = hn::Load(DF32(), values + i);
    const VF32 alpha = spread_alpha(sums, channels);
    const VF32 colour = hn::IfThenZeroElse(hn::Le(alpha, hn::Zero(DF32())), hn::Div(sums, alpha));
    hn::Store(hn::IfThenElse(is_alpha, sums, colour), DF32(), values + i);
  }
  if (recipe.linear_light) {
    for (int i = 0; i < count; ++i) spare[i] = encode_light<T>(values[i]);
    for (int i = channels - 1; recipe.premultiply && i < count; i += channels) spare[i] = values[i];
  }
  store_floats(recipe.linear_light ? spare : values, count, static_cast<T*>(elements));
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
