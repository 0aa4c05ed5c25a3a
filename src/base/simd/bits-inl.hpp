// Between 32 bytes and the bits of a word. Included once per target.
#if defined(SUBTEXEL_SIMD_BITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_SIMD_BITS_INL
#undef SUBTEXEL_SIMD_BITS_INL
#else
#define SUBTEXEL_SIMD_BITS_INL
#endif

#include <algorithm>

#include "base/pixel_bits.hpp"
#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

using DWord = hn::CappedTag<std::uint8_t, kWordPixels>;
inline constexpr int kWordStep = static_cast<int>(hn::MaxLanes(DWord()));

/// Bit i of the result says whether bytes[i] has `flag` set, for 32 bytes. `flag` is a single bit.
HWY_INLINE std::uint32_t bits_with(const std::uint8_t* bytes, std::uint8_t flag) {
  const DWord d;
  std::uint8_t bits[16];  // Highway asks for room for 8 at each store
  for (int i = 0; i < kWordPixels; i += kWordStep)
    hn::StoreMaskBits(d, hn::TestBit(hn::LoadU(d, bytes + i), hn::Set(d, flag)), bits + i / 8);
  std::uint32_t word = 0;
  std::memcpy(&word, bits, sizeof word);
  return word;
}

/// Bits 0 to 3 of each byte of `flags` become the fields of PixelWord, in their order. `flags` has
/// room for whole words.
inline void pack_row(std::uint8_t* flags, int width, PixelWord* words) {
  std::fill(flags + width, flags + round_up(width, kWordPixels), 0);
  for (int x = 0; x < width; x += kWordPixels) {
    *words++ = {bits_with(flags + x, 1), bits_with(flags + x, 2), bits_with(flags + x, 4),
                bits_with(flags + x, 8)};
  }
}

/// 255 for each set bit, and 0 for the others.
HWY_INLINE void spread_bits(std::uint32_t word, std::uint8_t* bytes) {
  const DWord d;
  std::uint8_t bits[16] = {};
  std::memcpy(bits, &word, sizeof word);
  for (int i = 0; i < kWordPixels; i += kWordStep)
    hn::StoreU(hn::VecFromMask(d, hn::LoadMaskBits(d, bits + i / 8)), d, bytes + i);
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
