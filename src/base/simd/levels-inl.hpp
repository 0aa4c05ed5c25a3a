// Exact look-ups of uint8 levels, as shuffles of a table in registers. Included once per target.
#if defined(SUBTEXEL_SIMD_LEVELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_LEVELS_INL
#undef SUBTEXEL_SIMD_LEVELS_INL
#else
#define SUBTEXEL_SIMD_LEVELS_INL
#endif

#include <algorithm>
#include <span>

#include "base/colour.hpp"
#include "base/simd/planes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// The new value of each level of one channel.
class LevelColumn {
 public:
  void assign(std::span<const std::uint8_t, kLevels> values) {
    std::ranges::copy(values, values_);
#if HWY_TARGET != HWY_AVX3
    for (int level = 0; level < kLevels; ++level) {
      changes_[level] = values_[level] ^ (level % 128 < 16 ? 0 : values_[level - 16]);
    }
#endif
  }

  [[nodiscard]] bool equals(const LevelColumn& other) const {
    return std::equal(values_, values_ + kLevels, other.values_);
  }

  [[nodiscard]] std::uint8_t operator[](std::uint8_t level) const { return values_[level]; }

#if HWY_TARGET == HWY_AVX3
  // Without VBMI the narrowest permutation is of 16-bit pairs of entries, 64 pairs at a time.
  [[nodiscard]] HWY_INLINE VU8 look_up(VU8 levels) const {
    const auto pairs_at = [this](__m512i indices) HWY_ATTR {
      const auto part = [this](int index)
                            HWY_ATTR { return hn::Load(DU8(), values_ + 64 * index).raw; };
      return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(indices, _mm512_set1_epi16(64)),
                                     _mm512_permutex2var_epi16(part(0), indices, part(1)),
                                     _mm512_permutex2var_epi16(part(2), indices, part(3)));
    };
    const __m512i for_low = pairs_at(_mm512_srli_epi16(levels.raw, 1));
    const __m512i for_high = pairs_at(_mm512_srli_epi16(levels.raw, 9));
    const __mmask64 high = 0xAAAAAAAAAAAAAAAA;
    const __m512i even = _mm512_mask_blend_epi8(high, for_low, _mm512_slli_epi16(for_high, 8));
    const __m512i odd = _mm512_mask_blend_epi8(high, _mm512_srli_epi16(for_low, 8), for_high);
    return {
        _mm512_mask_blend_epi8(_mm512_test_epi8_mask(levels.raw, _mm512_set1_epi8(1)), even, odd)};
  }
#else
  // A byte shuffle looks up 16 entries, and gives 0 for a negative index. `changes_` holds each
  // group of 16 entries XORed with the group before it, within each half of the table. The index
  // drops by 16 for each group, so the XOR of all shuffles telescopes to the level's own entry.
  [[nodiscard]] HWY_INLINE VU8 look_up(VU8 levels) const {
    const DU8 d;
    VU8 index = hn::And(levels, hn::Set(d, 127));
    VU8 lower = hn::Zero(d);
    VU8 upper = hn::Zero(d);
    HWY_UNROLL(8)
    for (int first = 0; first < 128; first += 16) {
      // Only x86 ignores bits 4 to 6 by itself.
      const VU8 entry = HWY_ARCH_X86 ? index : hn::And(index, hn::Set(d, 0x8F));
      lower = hn::Xor(lower, hn::TableLookupBytesOr0(hn::LoadDup128(d, changes_ + first), entry));
      upper =
          hn::Xor(upper, hn::TableLookupBytesOr0(hn::LoadDup128(d, changes_ + 128 + first), entry));
      index = hn::Sub(index, hn::Set(d, 16));
    }
    return hn::IfThenElse(hn::TestBit(levels, hn::Set(d, 128)), upper, lower);
  }
#endif

 private:
  alignas(64) std::uint8_t values_[kLevels];
#if HWY_TARGET != HWY_AVX3
  alignas(64) std::uint8_t changes_[kLevels];
#endif
};

/// Replaces the levels of `count` packed pixels.
template <int Channels>
void replace_levels(const LevelColumn* columns, const std::uint8_t* source, int count,
                    std::uint8_t* target) {
  int x = 0;
  // Emulated shuffles are slower than the plain loop below.
  for (; HWY_TARGET != HWY_EMU128 && x + kVectorBytes <= count; x += kVectorBytes) {
    VU8 planes[Channels];
    load_planes(DU8(), source + x * Channels, planes);
    HWY_UNROLL(4)
    for (int c = 0; c < Channels; ++c) {
      // The hardware's prefetcher stops at the end of each page.
      __builtin_prefetch(source + x * Channels + c * kVectorBytes + 2048);
      __builtin_prefetch(target + x * Channels + c * kVectorBytes + 2048, 1);
      planes[c] = columns[c].look_up(planes[c]);
    }
    store_planes(planes, DU8(), target + x * Channels);
  }
  HWY_UNROLL(4)
  for (; x < count; ++x) {
    for (int c = 0; c < Channels; ++c)
      target[x * Channels + c] = columns[c][source[x * Channels + c]];
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
