// The two passes of the 8-bit resize, over packed bytes. Included once per target.
#if defined(SUBTEXEL_FIXED_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_FIXED_PASSES_INL
#undef SUBTEXEL_FIXED_PASSES_INL
#else
#define SUBTEXEL_FIXED_PASSES_INL
#endif

#include <algorithm>
#include <array>
#include <cstring>

#include "base/simd/vectors-inl.hpp"
#include "engines/separable/cpu/pair_weights.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// `Count` vectors of 32-bit sums, to which add() adds two taps at a time. Each limb of the weights
/// has its own sum, and the lowest starts at 2^(precision - 1) for rounding.
template <int Count, int Limbs>
class PairSums {
 public:
  HWY_INLINE explicit PairSums(int precision) {
    for (int i = 0; i < Count; ++i) {
      sums_[i][0] = Words{};
      sums_[i][Limbs - 1] = Words{} + (1U << (precision - 1));
    }
  }

  HWY_INLINE void add(const VI16 (&pairs)[Count], const std::int32_t* words) {
    for (int limb = 0; limb < Limbs; ++limb) {
      const VI16 weights = hn::BitCast(DI16(), hn::Set(DI32(), words[limb]));
      for (int i = 0; i < Count; ++i) {
        const VI32 products = multiply_pairs(pairs[i], weights);
        Words added;
        std::memcpy(&added, &products.raw, sizeof added);
        sums_[i][limb] += added;
      }
    }
  }

  /// Sum `i` with its limbs joined, rounded but not clamped. Each lane of `precision` has the
  /// shift.
  [[nodiscard]] HWY_INLINE VI32 value(int i, VI32 precision) const {
    const Words sum = Limbs == 1 ? sums_[i][0] : (sums_[i][0] << 8) + sums_[i][Limbs - 1];
    VI32 whole;
    std::memcpy(&whole.raw, &sum, sizeof sum);
    return hn::Shr(whole, precision);
  }

 private:
  // The sums use the compiler's vector type, because g++ copies an accumulator of Highway's type to
  // another register in every iteration.
  using Words [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;

  Words sums_[Count][Limbs];
};

/// Calls run(pairs). Up to 3 pairs, as in an enlargement, the argument is a compile-time constant,
/// so that the loop over taps unrolls.
template <class Run>
HWY_INLINE void with_pairs(int pairs, const Run& run) {
  switch (pairs) {
    case 1: return run(std::integral_constant<int, 1>());
    case 2: return run(std::integral_constant<int, 2>());
    case 3: return run(std::integral_constant<int, 3>());
    default: return run(pairs);
  }
}

/// The horizontal pass puts kLanes rows across the lanes, so that a weight serves a whole vector.
/// It takes a block of outputs at a time, whose transposed source stays in the L1 cache.
struct ColumnBlocks {
  static constexpr int kGroup = 16;  ///< outputs that are transposed back together

  ColumnBlocks(const PairWeights& x, int channels) {
    constexpr int kCachedBytes = 16 << 10;
    const auto size = std::ssize(x.windows);
    const std::int64_t source = x.windows.back().end() - x.windows.front().first;
    const std::int64_t cached_pixels = kCachedBytes / (channels * kLanes * 2);
    outputs = round_up(
        static_cast<int>(std::clamp<std::int64_t>(cached_pixels * size / source, 1, 1024)), kGroup);
    for (int begin = 0; begin < size; begin += outputs) {
      const int last = std::min(begin + outputs, static_cast<int>(size)) - 1;
      const int pixels = x.window(last).first - x.window(begin).first + 2 * x.pairs + 2 * kGroup;
      halves = std::max(halves, std::ptrdiff_t{pixels} * channels * kLanes);
    }
  }

  int outputs;
  std::ptrdiff_t halves = 0;  ///< int16 elements of scratch
};

/// kLanes rows, `stride` bytes apart.
template <class Byte>
struct RowStrip {
  Byte* first;
  std::ptrdiff_t stride;
};

template <int Channels, int Limbs>
class ColumnPass {
 public:
  /// The horizontal pass for one strip of rows. Target rows must have room for a whole number of
  /// groups. `ahead` is the offset in bytes from this strip to the one to prefetch.
  static void run(const PairWeights& x, const ColumnBlocks& blocks,
                  RowStrip<const std::uint8_t> source, int width, std::ptrdiff_t ahead,
                  std::int16_t* transposed, RowStrip<std::uint8_t> target) {
    const int size = static_cast<int>(x.windows.size());
    int prefetched = x.window(0).first * Channels;
    for (int begin = 0; begin < size; begin += blocks.outputs) {
      const int end = std::min(begin + blocks.outputs, size);
      const int first_pixel = x.window(begin).first;
      transpose(source, width, first_pixel, x.window(end - 1).end(), transposed);
      for (int group = begin; group < end; group += kGroup) {
        const int count = std::min(kGroup, end - group);
        for (; prefetched < x.window(group + count - 1).end() * Channels; prefetched += 64) {
          for (int r = 0; r < kLanes; ++r) {
            __builtin_prefetch(source.first + r * source.stride + ahead + prefetched, 0, 2);
          }
        }
        VI32 values[kGroup * Channels];
        with_pairs(x.pairs, [&](auto pairs) HWY_ATTR {
          filter(x, pairs, {group, count}, first_pixel, transposed, values);
        });
        std::fill(values + count * Channels, std::end(values), hn::Zero(DI32()));
        store_group(values, {target.first + group * Channels, target.stride});
      }
    }
  }

 private:
  static constexpr int kGroup = ColumnBlocks::kGroup;
  static constexpr int kWordsPerLoad = Channels == 3 ? 3 : 4;
  static constexpr int kPixelsPerLoad = 4 * kWordsPerLoad / Channels;

  // A shuffle that gives each 32-bit word four pixels of one channel, in the order 0, 2, 1, 3. Its
  // even bytes are then pixels 0 and 1, and its odd bytes pixels 2 and 3.
  alignas(16) static constexpr std::array<std::uint8_t, 16> kByChannel = [] {
    std::array<std::uint8_t, 16> order{};
    for (int byte = 0; byte < 4 * kWordsPerLoad; ++byte) {
      const int pixel = byte / 4 / Channels * 4 + byte % 2 * 2 + byte % 4 / 2;
      order.at(static_cast<unsigned>(byte)) =
          static_cast<std::uint8_t>(pixel * Channels + byte / 4 % Channels);
    }
    return order;
  }();

  // Writes, for each pair of pixels and each channel, a vector with one row's pair in each lane.
  static void transpose(RowStrip<const std::uint8_t> source, int width, int pixel, int end,
                        std::int16_t* transposed) {
    for (; pixel < end; pixel += kPixelsPerLoad, transposed += kPixelsPerLoad * Channels * kLanes) {
      const std::uint8_t* first = source.first + pixel * Channels;
      const int remaining = (width - pixel) * Channels;
      if (HWY_LIKELY(remaining >= 16)) {
        transpose_load(first, source.stride, transposed);
        continue;
      }
      std::uint8_t tail[kLanes * 16] = {};
      for (int r = 0; r < kLanes; ++r) {
        std::memcpy(tail + r * 16, first + r * source.stride, static_cast<std::size_t>(remaining));
      }
      transpose_load(tail, 16, transposed);
    }
  }

  static HWY_INLINE void transpose_load(const std::uint8_t* first, std::ptrdiff_t stride,
                                        std::int16_t* transposed) {
    VU8 words[4];
    load_rows(first, stride, words);
    const VU8 by_channel = hn::LoadDup128(DU8(), kByChannel.data());
    for (VU8& row : words) row = hn::TableLookupBytes(row, by_channel);
    transpose_words(words);
    for (int w = 0; w < kWordsPerLoad; ++w) {
      const auto quad = hn::BitCast(DU16(), words[w]);
      std::int16_t* pair = transposed + (w / Channels * 2 * Channels + w % Channels) * 2 * kLanes;
      hn::Store(hn::BitCast(DI16(), hn::And(quad, hn::Set(DU16(), 255))), DI16(), pair);
      hn::Store(hn::BitCast(DI16(), hn::ShiftRight<8>(quad)), DI16(), pair + Channels * 2 * kLanes);
    }
  }

  template <class Pairs>
  static HWY_INLINE void filter(const PairWeights& x, Pairs pairs, Interval outputs,
                                int first_pixel, const std::int16_t* transposed, VI32* values) {
    const Interval* windows = x.windows.data();
    const std::int32_t* words = x.words_of(outputs.first);
    const PairSums<Channels, Limbs> start(x.precision);
    const VI32 shift = hn::Set(DI32(), x.precision);
    for (int output = outputs.first; output < outputs.end(); ++output) {
      const std::int16_t* column =
          transposed + std::ptrdiff_t{windows[output].first - first_pixel} * Channels * kLanes;
      PairSums<Channels, Limbs> sums = start;
      int pair = 0;
      do {
        VI16 pixels[Channels];
        for (int c = 0; c < Channels; ++c, column += 2 * kLanes) {
          pixels[c] = hn::Load(DI16(), column);
        }
        sums.add(pixels, words);
        words += Limbs;
      } while (++pair < pairs);
      for (int c = 0; c < Channels; ++c) *values++ = sums.value(c, shift);
    }
  }

  static HWY_INLINE void store_group(const VI32* values, RowStrip<std::uint8_t> target) {
    alignas(16) static constexpr std::uint8_t kByRow[16] = {0, 4, 8,  12, 1, 5, 9,  13,
                                                            2, 6, 10, 14, 3, 7, 11, 15};
    const VU8 by_row = hn::LoadDup128(DU8(), kByRow);
    for (int part = 0; part < Channels; ++part) {
      VU8 words[4];
      for (VU8& word : words) {
        word = hn::TableLookupBytes(pack_bytes(values[0], values[1], values[2], values[3]), by_row);
        values += 4;
      }
      transpose_words(words);
      store_rows(words, target.first + 16 * part, target.stride);
    }
  }
};

template <int Limbs, class Pairs>
HWY_INLINE void sum_rows(const std::int32_t* HWY_RESTRICT words, Pairs pairs, int precision,
                         const std::uint8_t* const* HWY_RESTRICT rows, int bytes,
                         std::uint8_t* HWY_RESTRICT target) {
  const VI32 shift = hn::Set(DI32(), precision);
  constexpr int kWriteAhead = 2048;
  // An unrolled window of four vectors overflows AVX2's 16 registers.
  constexpr int kTogether = HWY_TARGET == HWY_AVX2 && !std::is_same_v<Pairs, int> ? 2 : 4;
  const DU8 d;
  const VU8 zero = hn::Zero(d);
  for (int x = 0; x < bytes; x += kVectorBytes) {
    __builtin_prefetch(target + x + kWriteAhead, 1);
    VI32 values[4];
    HWY_UNROLL(2)
    for (int part = 0; part < 4; part += kTogether) {
      PairSums<kTogether, Limbs> sums(precision);
      int pair = 0;
      do {
        const VU8 first = hn::LoadU(d, rows[2 * pair] + x);
        const VU8 second = hn::LoadU(d, rows[2 * pair + 1] + x);
        VI16 widened[kTogether];
        for (int i = 0; i < kTogether; i += 2) {
          const VU8 both = part + i == 0 ? hn::InterleaveLower(d, first, second)
                                         : hn::InterleaveUpper(d, first, second);
          widened[i] = hn::BitCast(DI16(), hn::InterleaveLower(d, both, zero));
          widened[i + 1] = hn::BitCast(DI16(), hn::InterleaveUpper(d, both, zero));
        }
        sums.add(widened, words + pair * Limbs);
      } while (++pair < pairs);
      for (int i = 0; i < kTogether; ++i) values[part + i] = sums.value(i, shift);
    }
    const VU8 result = pack_bytes(values[0], values[1], values[2], values[3]);
    if (HWY_LIKELY(x + kVectorBytes <= bytes)) {
      hn::StoreU(result, d, target + x);
    } else {
      std::uint8_t tail[kVectorBytes];
      hn::StoreU(result, d, tail);
      std::memcpy(target + x, tail, static_cast<std::size_t>(bytes - x));
    }
  }
}

/// The vertical pass for one output row. `rows` has two pointers for each pair of taps, and each
/// row must be readable up to a whole number of vectors.
template <int Limbs>
void row_pass(const PairWeights& y, int output, const std::uint8_t* const* rows, int bytes,
              std::uint8_t* target) {
  with_pairs(divide_up(y.window(output).count, 2), [&](auto pairs) HWY_ATTR {
    sum_rows<Limbs>(y.words_of(output), pairs, y.precision, rows, bytes, target);
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
