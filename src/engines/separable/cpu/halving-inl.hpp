// Halving on the CPU. Included once per target.
#if defined(SUBTEXEL_HALVING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_HALVING_INL
#undef SUBTEXEL_HALVING_INL
#else
#define SUBTEXEL_HALVING_INL
#endif

#include "base/cpu/band.hpp"
#include "base/interrupt.hpp"
#include "base/simd/vectors-inl.hpp"
#include "engines/separable/halving.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Makes `count` bytes of one output row from two source rows. Each 16-byte block of a vector gives
/// 8 results, or 6 with three channels.
template <int Channels>
void halve_rows(const std::uint8_t* above, const std::uint8_t* below, int count,
                std::uint8_t* target) {
  constexpr int kResults = Channels == 3 ? 6 : 8;
  constexpr int kStep = kVectorBytes / 16 * kResults;
  alignas(16) std::uint8_t paired[16] = {};
  alignas(16) std::uint8_t joined[16] = {};
  for (int i = 0; i < 2 * kResults; ++i) {
    paired[i] = static_cast<std::uint8_t>(first_halved_tap(i / 2, Channels) + i % 2 * Channels);
    joined[i] = static_cast<std::uint8_t>(i < kResults ? 2 * i : 2 * (i - kResults) + 1);
  }
  const VU8 pairing = hn::LoadDup128(DU8(), paired);
  const VU8 joining = hn::LoadDup128(DU8(), joined);
  const auto one = hn::Set(DU16(), 1);
  // Gives the means in 16-bit lanes. Block b of the vector starts at output byte `result` + 2 * b *
  // kResults, and a second call fills the gaps between the blocks.
  const auto means = [&](int result) HWY_ATTR {
    auto sum = one;
    for (const std::uint8_t* row : {above, below}) {
      VU8 bytes = load_blocks(DU8(), row + 2 * result, 4 * kResults);
      if constexpr (Channels > 1) bytes = hn::TableLookupBytes(bytes, pairing);
      const auto pairs = hn::BitCast(DU16(), bytes);
      sum = hn::Add(sum, hn::Add(hn::And(pairs, hn::Set(DU16(), 0xFF)), hn::ShiftRight<8>(pairs)));
    }
    // `sum` started at 1. Adding 1 more when the quotient is odd rounds ties to even.
    return hn::ShiftRight<2>(hn::Add(sum, hn::And(hn::ShiftRight<2>(sum), one)));
  };
  int done = 0;
  for (; done + 2 * kStep + (16 - 2 * kResults) <= count; done += 2 * kStep) {
    const auto both = hn::Or(means(done), hn::ShiftLeft<8>(means(done + kResults)));
    store_blocks(hn::TableLookupBytes(hn::BitCast(DU8(), both), joining), DU8(), target + done,
                 2 * kResults);
  }
  for (; done < count; ++done) {
    const int tap = first_halved_tap(done, Channels);
    const int sum = above[tap] + above[tap + Channels] + below[tap] + below[tap + Channels];
    target[done] = static_cast<std::uint8_t>(rounded_quarter(sum));
  }
}

/// `source` is a halved_part().
inline void halve_band(const Batch& source, const Batch& target, const Band& band) {
  const auto halve =
      with_channels(source.channels, [](auto known) { return halve_rows<decltype(known)::value>; });
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const std::uint8_t* above = source.origin(band.item) + y * (2 * source.row_stride);
    halve(above, above + source.row_stride, target.width * target.channels,
          target.origin(band.item) + y * target.row_stride);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
