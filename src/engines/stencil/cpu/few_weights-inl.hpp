// The two passes of a small float32 Gaussian, whose taps all stay in registers. Included once per
// target.
#if defined(SUBTEXEL_STENCIL_FEW_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_STENCIL_FEW_WEIGHTS_INL
#undef SUBTEXEL_STENCIL_FEW_WEIGHTS_INL
#else
#define SUBTEXEL_STENCIL_FEW_WEIGHTS_INL
#endif

#include <algorithm>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// base_for() in each lane.
HWY_INLINE VF32 bases_for(VF32 centres) {
  return hn::IfThenElseZero(hn::Lt(hn::Abs(centres), hn::Set(DF32(), INFINITY)), centres);
}

/// Applies `Taps` centred weights. down() makes `Rows` output rows at a time, which share their
/// loads.
template <int Taps, int Rows>
class FewWeights {
 public:
  HWY_INLINE explicit FewWeights(const float* weights) {
    for (int tap = 0; tap < Taps; ++tap) weights_[tap] = hn::Set(DF32(), weights[tap]);
  }

  HWY_INLINE void down(const float* const* rows, int begin, int end, float* HWY_RESTRICT results,
                       std::ptrdiff_t pitch) const {
    with_sum([&](const auto& sum) HWY_ATTR {
      const float* own[Taps + Rows - 1];
      std::copy_n(rows, Taps + Rows - 1, own);
      for (int next = begin; next < end; next += kLanes) {
        const int first = std::min(next, end - kLanes);
        VF32 values[Taps + Rows - 1];
        HWY_UNROLL(10)
        for (int r = 0; r < Taps + Rows - 1; ++r) {
          if (r >= Taps - 1) __builtin_prefetch(own[r] + first + kAhead);
          values[r] = hn::LoadU(DF32(), own[r] + first);
        }
        HWY_UNROLL(4)
        for (int r = 0; r < Rows; ++r)
          hn::StoreU(sum(values + r), DF32(), results + r * pitch + first);
      }
    });
  }

  /// Writes whole vectors.
  HWY_INLINE void across(const float* padded, int count, int channels,
                         float* HWY_RESTRICT results) const {
    with_sum([&](const auto& sum) HWY_ATTR {
      for (int first = 0; first < count; first += kLanes) {
        __builtin_prefetch(results + first + kAhead, 1);
        VF32 values[Taps];
        for (int tap = 0; tap < Taps; ++tap)
          values[tap] = hn::LoadU(DF32(), padded + first + tap * channels);
        hn::StoreU(sum(values), DF32(), results + first);
      }
    });
  }

 private:
  static constexpr int kAhead = 256;

  // Runs pass(sum), first assuming that every central tap is finite. Such a tap is its own base, so
  // its term is 0 and is skipped. If the centres' total is not finite, the pass runs again with the
  // full formula.
  template <class Pass>
  HWY_INLINE void with_sum(const Pass& pass) const {
    VF32 centres = hn::Zero(DF32());
    pass([&](const VF32* values) HWY_ATTR {
      centres = hn::Add(centres, values[Taps / 2]);
      return sum_from<false>(values[Taps / 2], values);
    });
    if (HWY_LIKELY(hn::AllTrue(DF32(), hn::Eq(bases_for(centres), centres)))) return;
    pass([&](const VF32* values)
             HWY_ATTR { return sum_from<true>(bases_for(values[Taps / 2]), values); });
  }

  template <bool WithCentre>
  HWY_INLINE VF32 sum_from(VF32 base, const VF32* values) const {
    VF32 total = hn::Zero(DF32());
    for (int tap = 0; tap < Taps; ++tap) {
      if (WithCentre || tap != Taps / 2)
        total = fused(weights_[tap], hn::Sub(values[tap], base), total);
    }
    return hn::Add(total, base);
  }

  VF32 weights_[Taps];
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
