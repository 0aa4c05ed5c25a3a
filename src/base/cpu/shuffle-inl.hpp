// Adds, drops and swaps the channels of packed pixels by byte shuffles. Included once per target.
#if defined(SUBTEXEL_BASE_SHUFFLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_BASE_SHUFFLE_INL
#undef SUBTEXEL_BASE_SHUFFLE_INL
#else
#define SUBTEXEL_BASE_SHUFFLE_INL
#endif

#include <array>

#include "base/conversion.hpp"
#include "base/simd/streaming-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Converts pixels of `From` channels to `To`, for elements of `Size` bytes. Each 128-bit block of
/// a vector holds 4 / Size pixels. store() and stream() convert as many pixels as they can without
/// touching bytes past the last pixel, and return how many.
template <int Size, int From, int To>
class ChannelShuffle {
 public:
  HWY_INLINE explicit ChannelShuffle(Conversion conversion) {
    alignas(16) std::uint8_t order[16] = {};
    alignas(16) std::uint8_t added[16] = {};
    for (int byte = 0; byte < 4 * To; ++byte) {
      const int channel = byte / Size % To;
      const int origin = From == 1 ? 0 : (conversion.swap && channel < 3 ? 2 - channel : channel);
      const bool is_new = channel == 3 && From != 4;
      order[byte] = static_cast<std::uint8_t>(
          is_new ? 0x80 : (byte / Size / To * From + origin) * Size + byte % Size);
      added[byte] =
          static_cast<std::uint8_t>(is_new ? conversion.alpha_bits >> byte % Size * 8 : 0);
    }
    order_ = hn::LoadDup128(DU8(), order);
    alpha_ = hn::LoadDup128(DU8(), added);
  }

  HWY_INLINE int store(const std::uint8_t* source, int count, std::uint8_t* target) const {
    int x = 0;
    for (; x + kStep + kMargin <= count;
         x += kStep, source += kLanes * From, target += kLanes * To) {
      __builtin_prefetch(source + kAhead);
      __builtin_prefetch(target + kAhead, 1);
      // A block of three channels ends in 4 spare bytes, which the next one overwrites.
      To == 4 ? hn::StoreU(moved(source), DU8(), target)
              : store_blocks(moved(source), DU8(), target, 4 * To);
    }
    return x;
  }

  /// As store(), but with non-temporal stores. `target` must start a cache line.
  HWY_INLINE int stream(const std::uint8_t* source, int count, std::uint8_t* target) const {
    int x = 0;
    for (; x + 4 * kStep + kMargin <= count; x += 4 * kStep) {
      for (int byte = 0; byte < kVectorBytes * From; byte += kLineBytes)
        __builtin_prefetch(source + kAhead + byte);
      VI32 words[4];
      for (int v = 0; v < 4; ++v, source += kLanes * From) {
        words[v] = hn::BitCast(DI32(), moved(source));
        if constexpr (To == 3) words[v] = closed_up(words[v], v);
      }
      for (int v = 0; v < To; ++v, target += kVectorBytes) {
        if constexpr (To == 3) {
          const auto own = hn::FirstN(DI32(), static_cast<std::size_t>((3 - v) * kLanes / 4));
          words[v] = hn::IfThenElse(own, words[v], words[v + 1]);
        }
        hn::Stream(hn::BitCast(DU8(), words[v]), DU8(), target);
      }
    }
    return x;
  }

 private:
  static constexpr int kStep = kLanes / Size;
  static constexpr int kMargin = 16 / Size / lesser(From, To);
  static constexpr int kAhead = 2048;  // the hardware's prefetcher stops at the end of each page

  HWY_INLINE VU8 moved(const std::uint8_t* source) const {
    const VU8 pixels = From == 4 ? hn::LoadU(DU8(), source) : load_blocks(DU8(), source, 4 * From);
    return hn::Or(hn::TableLookupBytesOr0(pixels, order_), alpha_);
  }

  // Drops the spare fourth word of each block, and rotates the rest into the lanes that they have
  // in the output, where four such vectors fill three. `v` says which of the four this is.
  static HWY_INLINE VI32 closed_up(VI32 words, int v) {
    alignas(64) static constexpr auto kOrigins = [] {
      std::array<std::int32_t, 2 * kLanes> origins{};
      for (int i = 0; i < 2 * kLanes; ++i)
        origins.at(static_cast<unsigned>(i)) = i % kLanes * 4 / 3 % kLanes;
      return origins;
    }();
    return hn::TableLookupLanes(words,
                                hn::SetTableIndices(DI32(), kOrigins.data() + v * kLanes / 4));
  }

  VU8 order_;
  VU8 alpha_;
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
