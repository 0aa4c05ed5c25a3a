// The vector types, and the operations that Highway 1.0.3 lacks. A block is 128 bits.
// Included once per target.
#if defined(SUBTEXEL_SIMD_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_VECTORS_INL
#undef SUBTEXEL_SIMD_VECTORS_INL
#else
#define SUBTEXEL_SIMD_VECTORS_INL
#endif

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

// At -O3, g++ takes longer over the emulated vectors than over all real targets together. They come
// last in a file, so this holds for them alone.
#if HWY_TARGET == HWY_EMU128 && defined(__OPTIMIZE__) && !defined(__clang__)
#pragma GCC optimize("O2")
#endif

// For steps of many operations that a kernel repeats in unrolled loops. On emulated vectors a call
// costs little beside such a step, and each inlined copy is slow to compile.
#undef SUBTEXEL_VECTOR_STEP
#if HWY_TARGET == HWY_EMU128
#define SUBTEXEL_VECTOR_STEP inline HWY_NOINLINE
#else
#define SUBTEXEL_VECTOR_STEP HWY_INLINE
#endif

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using DU8 = hn::ScalableTag<std::uint8_t>;
using DU16 = hn::ScalableTag<std::uint16_t>;
using DI16 = hn::ScalableTag<std::int16_t>;
using DI32 = hn::ScalableTag<std::int32_t>;
using DF32 = hn::ScalableTag<float>;
using VU8 = hn::Vec<DU8>;
using VI16 = hn::Vec<DI16>;
using VI32 = hn::Vec<DI32>;
using VF32 = hn::Vec<DF32>;

/// 32-bit lanes in a vector. Every compiled target has vectors of a fixed size.
inline constexpr int kLanes = static_cast<int>(hn::MaxLanes(DI32()));
inline constexpr int kVectorBytes = 4 * kLanes;

HWY_INLINE VI16 load_widened(const std::uint8_t* bytes) {
  return hn::PromoteTo(DI16(), hn::LoadU(hn::Rebind<std::uint8_t, DI16>(), bytes));
}

/// Block b holds the 16 bytes at first + b * stride.
template <class D>
HWY_INLINE hn::Vec<D> load_blocks(D d, const std::uint8_t* first, std::ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return hn::LoadU(d, first);
  } else {
    constexpr std::ptrdiff_t kHalf = hn::MaxLanes(D()) / 32;
    return hn::Combine(d, load_blocks(hn::Half<D>(), first + kHalf * stride, stride),
                       load_blocks(hn::Half<D>(), first, stride));
  }
}

template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> bytes, D d, std::uint8_t* first, std::ptrdiff_t stride) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    hn::StoreU(bytes, d, first);
  } else {
    constexpr std::ptrdiff_t kHalf = hn::MaxLanes(D()) / 32;
    const hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, bytes), half, first, stride);
    store_blocks(hn::UpperHalf(half, bytes), half, first + kHalf * stride, stride);
  }
}

/// Transposes the 4x4 matrix of 32-bit words in each block.
SUBTEXEL_VECTOR_STEP void transpose_words(VU8 (&rows)[4]) {
  const DI32 d32;
  const hn::ScalableTag<std::int64_t> d64;
  const auto word = [&](int row) HWY_ATTR { return hn::BitCast(d32, rows[row]); };
  const auto low01 = hn::BitCast(d64, hn::InterleaveLower(d32, word(0), word(1)));
  const auto low23 = hn::BitCast(d64, hn::InterleaveLower(d32, word(2), word(3)));
  const auto high01 = hn::BitCast(d64, hn::InterleaveUpper(d32, word(0), word(1)));
  const auto high23 = hn::BitCast(d64, hn::InterleaveUpper(d32, word(2), word(3)));
  rows[0] = hn::BitCast(DU8(), hn::InterleaveLower(d64, low01, low23));
  rows[1] = hn::BitCast(DU8(), hn::InterleaveUpper(d64, low01, low23));
  rows[2] = hn::BitCast(DU8(), hn::InterleaveLower(d64, high01, high23));
  rows[3] = hn::BitCast(DU8(), hn::InterleaveUpper(d64, high01, high23));
}

/// Reads 16 bytes from each of kLanes rows, such that transpose_words() puts row r in lane r.
HWY_INLINE void load_rows(const std::uint8_t* first, std::ptrdiff_t stride, VU8 (&rows)[4]) {
  for (int r = 0; r < 4; ++r) rows[r] = load_blocks(DU8(), first + r * stride, 4 * stride);
}

/// The inverse of load_rows().
HWY_INLINE void store_rows(const VU8 (&rows)[4], std::uint8_t* first, std::ptrdiff_t stride) {
  for (int r = 0; r < 4; ++r) store_blocks(rows[r], DU8(), first + r * stride, 4 * stride);
}

/// Each block of the result is that block of a, b, c and d in turn, clamped to 0..255.
HWY_INLINE VU8 pack_bytes(VI32 a, VI32 b, VI32 c, VI32 d) {
#if HWY_TARGET == HWY_AVX3
  return {_mm512_packus_epi16(_mm512_packs_epi32(a.raw, b.raw), _mm512_packs_epi32(c.raw, d.raw))};
#elif HWY_TARGET == HWY_AVX2
  return {_mm256_packus_epi16(_mm256_packs_epi32(a.raw, b.raw), _mm256_packs_epi32(c.raw, d.raw))};
#else
  const hn::Half<DI16> half16;
  const hn::Half<DU8> half8;
  const VI16 low = hn::Combine(DI16(), hn::DemoteTo(half16, b), hn::DemoteTo(half16, a));
  const VI16 high = hn::Combine(DI16(), hn::DemoteTo(half16, d), hn::DemoteTo(half16, c));
  return hn::Combine(DU8(), hn::DemoteTo(half8, high), hn::DemoteTo(half8, low));
#endif
}

#if HWY_TARGET == HWY_AVX2
/// a, b, c and d in turn, clamped to 0..255. Narrowing each alone would cross the blocks four
/// times.
HWY_INLINE VU8 pack_bytes_in_order(VI32 a, VI32 b, VI32 c, VI32 d) {
  const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
  return {_mm256_permutevar8x32_epi32(pack_bytes(a, b, c, d).raw, order)};
}
#endif

/// a * b + c with one rounding, which Highway's emulation of MulAdd does not give.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_TARGET == HWY_EMU128
  for (std::size_t i = 0; i < hn::MaxLanes(hn::DFromV<V>()); ++i)
    c.raw[i] = std::fma(a.raw[i], b.raw[i], c.raw[i]);
  return c;
#else
  return hn::MulAdd(a, b, c);
#endif
}

/// Lane i is a[2i] * b[2i] + a[2i + 1] * b[2i + 1].
HWY_INLINE VI32 multiply_pairs(VI16 a, VI16 b) {
  VI32 second = hn::Zero(DI32());
  const VI32 first = hn::ReorderWidenMulAccumulate(DI32(), a, b, hn::Zero(DI32()), second);
  return hn::RearrangeToOddPlusEven(first, second);
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
