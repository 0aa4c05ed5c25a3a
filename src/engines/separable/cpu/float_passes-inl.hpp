// The inner loops of the floating-point resize. Included once per target.
#if defined(SUBTEXEL_FLOAT_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_FLOAT_PASSES_INL
#undef SUBTEXEL_FLOAT_PASSES_INL
#else
#define SUBTEXEL_FLOAT_PASSES_INL
#endif

#include <algorithm>

#include "engines/separable/cpu/float_io-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

inline constexpr DF32 kFloats;

/// columns[i] gets element i of each of kLanes rows, for `count` rounded up to 4.
inline void rows_to_columns(const float* rows, std::ptrdiff_t pitch, int count, float* columns) {
  for (int i = 0; i < count; i += 4) {
    VU8 words[4];
    load_rows(reinterpret_cast<const std::uint8_t*>(rows + i), pitch * 4, words);
    transpose_words(words);
    for (int w = 0; w < 4; ++w, columns += kLanes)
      hn::Store(hn::BitCast(kFloats, words[w]), kFloats, columns);
  }
}

inline void columns_to_rows(const float* columns, int count, float* rows, std::ptrdiff_t pitch) {
  for (int i = 0; i < count; i += 4) {
    VU8 words[4];
    for (int w = 0; w < 4; ++w, columns += kLanes)
      words[w] = hn::BitCast(DU8(), hn::Load(kFloats, columns));
    transpose_words(words);
    store_rows(words, reinterpret_cast<std::uint8_t*>(rows + i), pitch * 4);
  }
}

/// Ends a block of taps by adding its float32 `sums` to the float64 totals in `earlier`. After the
/// `last` block, the totals are written back to `sums`.
inline void carry_block(float* HWY_RESTRICT sums, double* HWY_RESTRICT earlier, int count,
                        bool first, bool last) {
  if (first) std::fill_n(earlier, count, 0.0);
  for (int i = 0; i < count; ++i) earlier[i] += sums[i];
  if (!last) return;
  for (int i = 0; i < count; ++i) sums[i] = static_cast<float>(earlier[i]);
}

template <int Channels>
HWY_INLINE void sum_taps(const float* weights, int taps, const float* column, float* results) {
  VF32 sums[Channels];
  for (VF32& sum : sums) sum = hn::Zero(kFloats);
  for (int tap = 0; tap < taps; ++tap) {
    const VF32 weight = hn::Set(kFloats, weights[tap]);
    for (int c = 0; c < Channels; ++c, column += kLanes) {
      sums[c] = fused(weight, hn::Load(kFloats, column), sums[c]);
    }
  }
  for (int c = 0; c < Channels; ++c) hn::Store(sums[c], kFloats, results + c * kLanes);
}

template <int Channels>
void filter_columns(const FloatWeights& x, int begin, int end, const float* columns,
                    float* results) {
  constexpr std::ptrdiff_t kPixel = std::ptrdiff_t{Channels} * kLanes;
  const int first_pixel = x.window(begin).first;
  for (int output = begin; output < end; ++output, results += kPixel) {
    const Interval window = x.window(output);
    const float* column = columns + (window.first - first_pixel) * kPixel;
    if (window.count <= kTapsPerBlock) {
      sum_taps<Channels>(x.taps(output), window.count, column, results);
      continue;
    }
    double earlier[kPixel] = {};
    for (int tap = 0; tap < window.count; tap += kTapsPerBlock) {
      const int taps = std::min(kTapsPerBlock, window.count - tap);
      sum_taps<Channels>(x.taps(output) + tap, taps, column + tap * kPixel, results);
      carry_block(results, earlier, kPixel, false, tap + taps == window.count);
    }
  }
}

/// The rows that filter_pixels() takes at once.
inline constexpr int kPixelRows = 4;

/// The horizontal pass without a transposition, for 3 or 4 channels and windows of at most
/// kTapsPerBlock taps. A pixel moves as four lanes, so with 3 channels one more float is read and
/// written after it.
inline void filter_pixels(const FloatWeights& x, int begin, int end, int channels,
                          const float* rows, std::ptrdiff_t pitch, float* results) {
  const hn::Full128<float> d;
  const int first_pixel = x.window(begin).first;
  const Interval* windows = x.windows.data();
  const std::ptrdiff_t max_taps = x.max_taps;
  const float* weights = x.taps(begin);
  for (int output = begin; output < end; ++output, results += channels, weights += max_taps) {
    const Interval window = windows[output];
    const float* pixel = rows + std::ptrdiff_t{window.first - first_pixel} * channels;
    hn::Vec<decltype(d)> sums[kPixelRows];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int tap = 0; tap < window.count; ++tap, pixel += channels) {
      const auto weight = hn::Set(d, weights[tap]);
      for (int r = 0; r < kPixelRows; ++r)
        sums[r] = fused(weight, hn::LoadU(d, pixel + r * pitch), sums[r]);
    }
    for (int r = 0; r < kPixelRows; ++r) hn::StoreU(sums[r], d, results + r * pitch);
  }
}

/// The vectors of sums that sum_source_rows() keeps in registers. With AVX2 and AVX-512 they cover
/// 64 elements, which is a cache line of bytes.
inline constexpr int kRowVectors = HWY_TARGET == HWY_AVX2 ? 8 : 4;
/// The fewest elements that sum_source_rows() takes.
inline constexpr int kRowStep = kRowVectors * kLanes;

/// Sets sums[i], for i < count, to the weighted sum of element i of `taps` packed rows. To
/// premultiply by alpha, AlphaChannels is the number of channels, 2 or 4. Otherwise it is 0.
template <class T, int AlphaChannels>
void sum_source_rows(const float* weights, int taps, const std::uint8_t* first,
                     std::ptrdiff_t stride, int count, float* HWY_RESTRICT sums) {
  for (int step = 0; step < count; step += kRowStep) {
    const int begin = std::min(step, count - kRowStep);  // the last step overlaps the one before
    VF32 totals[kRowVectors];
    for (VF32& total : totals) total = hn::Zero(kFloats);
    const std::uint8_t* row = first + begin * std::ptrdiff_t{sizeof(T)};
    for (int tap = 0; tap < taps; ++tap, row += stride) {
      for (int byte = 0; byte < kRowStep * int{sizeof(T)}; byte += 64) {
        __builtin_prefetch(row + taps * stride + byte, 0, 2);
      }
      const VF32 weight = hn::Set(kFloats, weights[tap]);
      for (int v = 0; v < kRowVectors; ++v) {
        VF32 values = load_as_float(reinterpret_cast<const T*>(row) + v * kLanes);
        if constexpr (AlphaChannels != 0) values = premultiplied(values, values, AlphaChannels);
        totals[v] = fused(weight, values, totals[v]);
      }
    }
    for (int v = 0; v < kRowVectors; ++v) hn::StoreU(totals[v], kFloats, sums + begin + v * kLanes);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
