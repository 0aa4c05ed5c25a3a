// Interpolates a vector of points at a time, without gather instructions. The taps of each point
// are loaded 16 bytes at a time from each source row. Transposing the 32-bit words then gives
// vectors that hold the same word of every point. Included once per target.
#if defined(SUBTEXEL_GATHER_BLEND_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_GATHER_BLEND_INL
#undef SUBTEXEL_GATHER_BLEND_INL
#else
#define SUBTEXEL_GATHER_BLEND_INL
#endif

#include "base/simd/elements-inl.hpp"
#include "engines/gather/cpu/stretch.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// tap_weights() for a vector.
template <int Taps>
SUBTEXEL_VECTOR_STEP void vector_weights(VF32 t, VF32 (&weights)[Taps]) {
  const DF32 d;
  const VF32 rest = hn::Sub(hn::Set(d, 1), t);
  if constexpr (Taps <= 2) {
    weights[0] = rest;
    if constexpr (Taps == 2) weights[1] = t;
  } else {
    const VF32 bump = hn::Mul(t, rest);
    const VF32 u = hn::Sub(t, hn::Set(d, 0.5F));
    const VF32 square = hn::Mul(u, u);
    for (int tap = 0; tap < Taps / 2; ++tap) {
      VF32 even = hn::Set(d, curve_coefficient(Taps, tap, curve_terms(Taps) - 2));
      VF32 odd = hn::Set(d, curve_coefficient(Taps, tap, curve_terms(Taps) - 1));
      for (int power = curve_terms(Taps) - 4; power >= 0; power -= 2) {
        even = fused(even, square, hn::Set(d, curve_coefficient(Taps, tap, power)));
        odd = fused(odd, square, hn::Set(d, curve_coefficient(Taps, tap, power + 1)));
      }
      const bool inner = tap == taps_before(Taps);
      weights[tap] = fused(bump, fused(u, odd, even), inner ? rest : hn::Zero(d));
      weights[Taps - 1 - tap] = fused(bump, fused(hn::Neg(u), odd, even), inner ? t : hn::Zero(d));
    }
  }
}

/// Builds a vector whose b-th block of 16 bytes is loaded from rows[4 * b] + offset.
template <class D>
HWY_INLINE hn::Vec<D> gather_blocks(D d, const std::uint8_t* const* rows, std::ptrdiff_t offset) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return hn::LoadU(d, rows[0] + offset);
  } else {
    return hn::Combine(d, gather_blocks(hn::Half<D>(), rows + hn::MaxLanes(D()) / 8, offset),
                       gather_blocks(hn::Half<D>(), rows, offset));
  }
}

/// `Channels` is 0 for a number that is known only at run time.
template <class T, int Taps, int Channels>
class Blender {
 public:
  static void run(const SampleSource& source, const TapRows& rows, const Positions& positions,
                  int first, int end, Planes& planes) {
    for (; first < end; first += kLanes) blend_vector(source, rows, positions, first, planes);
  }

 private:
  static HWY_INLINE void blend_vector(const SampleSource& source, const TapRows& rows,
                                      const Positions& positions, int first, Planes& planes) {
    const int channels = Channels != 0 ? Channels : source.channels;
    VU8 words[Taps][kMaxLoads][4];
    for (int row = 0; row < Taps; ++row) {
      for (int load = 0; load * 16 < Taps * channels * kSize; ++load) {
        for (int i = 0; i < 4; ++i)
          words[row][load][i] = gather_blocks(DU8(), rows[row] + first + i, load * 16);
        transpose_words(words[row][load]);
      }
    }
    const VF32 x = hn::Load(DF32(), positions.across + first);
    const VF32 y = hn::Load(DF32(), positions.down + first);
    if constexpr (Taps == 2) {
      if (source.texture_weights) return blend_as_texture(words, channels, x, y, first, planes);
    }
    VF32 across[Taps];
    VF32 down[Taps];
    vector_weights(x, across);
    vector_weights(y, down);
    HWY_UNROLL(4)
    for (int c = 0; c < channels; ++c) {
      const bool weighted = Channels == 0 && source.premultiply && c < channels - 1;
      VF32 sums[Taps];
      HWY_UNROLL(6)
      for (int row = 0; row < Taps; ++row) {
        VF32 values[Taps];
        HWY_UNROLL(6)
        for (int tap = 0; tap < Taps; ++tap) {
          values[tap] = element(words[row], tap * channels + c);
          if (weighted)
            values[tap] = hn::Mul(values[tap], element(words[row], (tap + 1) * channels - 1));
        }
        sums[row] = blend(across, values, x);
      }
      hn::Store(blend(down, sums, y), DF32(), planes.at[c] + first);
    }
  }

  static constexpr int kSize = sizeof(T);
  static constexpr int kMaxLoads = divide_up(Taps * (Channels != 0 ? Channels : 4) * kSize, 16);
  using RowWords = VU8[kMaxLoads][4];

  static SUBTEXEL_VECTOR_STEP VF32 element(const RowWords& words, int index) {
    const int byte = index * kSize;
    const VU8 word = words[byte / 16][byte / 4 % 4];
    if constexpr (kSize == 4) return hn::BitCast(DF32(), word);
    if constexpr (std::is_same_v<T, std::int16_t>) {
      const VI32 raised = hn::ShiftLeftSame(hn::BitCast(DI32(), word), 16 - byte % 4 * 8);
      return hn::ConvertTo(DF32(), hn::ShiftRight<16>(raised));
    }
    const VI32 bits = hn::And(hn::ShiftRightSame(hn::BitCast(DI32(), word), byte % 4 * 8),
                              hn::Set(DI32(), kSize == 1 ? 0xFF : 0xFFFF));
    if constexpr (std::is_integral_v<T>) return hn::ConvertTo(DF32(), bits);
    const hn::Rebind<std::uint16_t, DF32> narrow;
    Half halves[kLanes];
    hn::StoreU(hn::DemoteTo(narrow, bits), narrow, &halves->bits);
    float values[kLanes];
    load_floats(halves, kLanes, values);
    return hn::LoadU(DF32(), values);
  }

  static SUBTEXEL_VECTOR_STEP VF32 blend(const VF32 (&weights)[Taps], const VF32 (&values)[Taps],
                                         VF32 fraction) {
    if constexpr (Taps == 1) return values[0];
    constexpr bool kHasHeadroom = Taps > 2 && std::is_same_v<T, float>;
    const VF32 scale = hn::Set(DF32(), 1 / kHeadroom);
    const auto weight = [&](int tap) HWY_ATTR {
      return kHasHeadroom ? hn::Mul(weights[tap], scale) : weights[tap];
    };
    VF32 sum = hn::Mul(weight(0), values[0]);
    for (int tap = 1; tap < Taps; ++tap) sum = fused(weight(tap), values[tap], sum);
    if constexpr (std::is_integral_v<T>) return sum;
    if constexpr (kHasHeadroom) {  // without_headroom()
      const VF32 most = hn::Set(DF32(), kLargestFloat);
      const VF32 whole = hn::Min(hn::Mul(hn::Abs(sum), hn::Set(DF32(), kHeadroom)), most);
      sum = hn::IfThenElse(hn::Le(hn::Abs(sum), most), hn::CopySignToAbs(whole, sum), sum);
    }
    return hn::IfThenElse(hn::Eq(fraction, hn::Zero(DF32())), values[taps_before(Taps)], sum);
  }

  static HWY_INLINE void blend_as_texture(const RowWords (&words)[Taps], int channels, VF32 x,
                                          VF32 y, int first, Planes& planes) {
    const DF32 d;
    const VF32 half = hn::Set(d, 0.5F);
    const VF32 both =
        hn::Mul(hn::Floor(fused(hn::Mul(x, y), hn::Set(d, 256), half)), hn::Set(d, 0x1p-8F));
    const VF32 weights[4] = {hn::Sub(hn::Sub(hn::Set(d, 1), x), hn::Sub(y, both)), hn::Sub(x, both),
                             hn::Sub(y, both), both};
    HWY_UNROLL(4)
    for (int c = 0; c < channels; ++c) {
      VF32 sum = hn::Zero(d);
      HWY_UNROLL(4)
      for (int tap = 0; tap < 4; ++tap) {
        const VF32 added =
            fused(weights[tap], element(words[tap / 2], tap % 2 * channels + c), sum);
        sum = std::is_integral_v<T> ? added
                                    : hn::IfThenElse(hn::Eq(weights[tap], hn::Zero(d)), sum, added);
      }
      if constexpr (std::is_integral_v<T>) {
        const VF32 levels = hn::Set(d, kSize == 1 ? 257 : 1);
        sum = hn::Div(hn::Floor(fused(sum, levels, half)), levels);
      }
      hn::Store(sum, d, planes.at[c] + first);
    }
  }
};

using Blend = decltype(&Blender<float, 1, 0>::run);

template <class T, int Taps>
Blend blend_with_taps(const SampleSource& source) {
  // Common formats get a constant number of channels, so that their taps stay in registers.
  constexpr bool kCommon = HWY_TARGET != HWY_EMU128 && (Taps == 2 || Taps == 4);
  if constexpr (kCommon && sizeof(T) == 1) {
    if (source.channels == 3) return Blender<T, Taps, 3>::run;
    if (source.channels == 4 && !source.premultiply) return Blender<T, Taps, 4>::run;
  }
  if constexpr (kCommon && sizeof(T) != 2) {
    if (source.channels == 1) return Blender<T, Taps, 1>::run;
  }
  return Blender<T, Taps, 0>::run;
}

inline Blend blend_for(const SampleSource& source) {
  return with_element<TypeSet::filter>(source.type, [&](auto element) {
    using T = decltype(element);
    switch (source.taps) {
      case 1: return blend_with_taps<T, 1>(source);
      case 2: return blend_with_taps<T, 2>(source);
      case 4: return blend_with_taps<T, 4>(source);
      default: return blend_with_taps<T, 6>(source);
    }
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
