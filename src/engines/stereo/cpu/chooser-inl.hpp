// Chooses a pixel's disparity as choice.hpp defines, with its cells across the vector lanes. It
// also lowers the keys of the right pixels that those cells meet. Included once per target.
#if defined(SUBTEXEL_STEREO_CHOOSER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_STEREO_CHOOSER_INL
#undef SUBTEXEL_STEREO_CHOOSER_INL
#else
#define SUBTEXEL_STEREO_CHOOSER_INL
#endif

#include "base/simd/vectors-inl.hpp"
#include "engines/stereo/choice.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// The number of 16-bit totals in one vector.
inline constexpr int kTotals = kVectorBytes / 2;

class Chooser {
 public:
  Chooser(const matching::MatchJob& job, Arena& arena)
      : job_(job), end_(round_up(job.cells, kTotals)), totals_(arena.take<std::int16_t>(end_)) {}

  /// `totals_from(i)` gives a vector of the totals from cell i on.
  template <class TotalsFrom>
  HWY_INLINE void choose(int u, int y, const TotalsFrom& totals_from) const {
    using namespace matching;
    const DI16 d16;
    const DI32 d32;
    const int end = end_;
    std::int16_t* HWY_RESTRICT totals = totals_;
    auto* HWY_RESTRICT right_keys = reinterpret_cast<std::int32_t*>(&job_.right_keys(u, y));
    const VI16 cells = hn::Set(d16, static_cast<std::int16_t>(job_.cells));
    VI32 least = hn::Set(d32, kNoKey);
    VI16 indices = hn::Iota(d16, 0);
    for (int i = 0; i < end; i += kTotals, indices += hn::Set(d16, kTotals)) {
      const VI16 own = hn::IfThenElse(indices < cells, totals_from(i), hn::Set(d16, kNoTotal));
      hn::Store(own, d16, totals + i);
      VI32 keys[2];
      join_halves(indices, own, keys);
      least = hn::Min(least, hn::Min(keys[0], keys[1]));
      for (int half = 0; half < 2; ++half) {
        std::int32_t* seen = right_keys + i + half * kLanes;
        hn::StoreU(hn::Min(keys[half], hn::LoadU(d32, seen)), d32, seen);
      }
    }
    const int key = hn::GetLane(hn::MinOfLanes(d32, least));
    const VI16 above = hn::Set(d16, static_cast<std::int16_t>(rival_limit(job_, key >> 16) + 1));
    write_choice(job_, u, y, key & 0xFFFF, count_below(above),
                 [&](int cell) { return totals[cell]; });
  }

 private:
  [[nodiscard]] HWY_INLINE int count_below(VI16 limit) const {
    const DI16 d;
    if constexpr (HWY_TARGET == HWY_AVX3) {
      std::size_t count = 0;
      for (int i = 0; i < end_; i += kTotals)
        count += hn::CountTrue(d, hn::Load(d, totals_ + i) < limit);
      return static_cast<int>(count);
    }
    VI16 counts = hn::Zero(d);
    for (int i = 0; i < end_; i += kTotals)
      counts -= hn::VecFromMask(d, hn::Load(d, totals_ + i) < limit);
    return hn::GetLane(hn::SumOfLanes(DI32(), multiply_pairs(counts, hn::Set(d, 1))));
  }

  // Taken as one array, `words` gets high[n] << 16 | low[n] at index n.
  static HWY_INLINE void join_halves(VI16 low, VI16 high, VI32 (&words)[2]) {
#if HWY_TARGET == HWY_AVX2
    const VI32 lower = hn::BitCast(DI32(), hn::InterleaveLower(DI16(), low, high));
    const VI32 upper = hn::BitCast(DI32(), hn::InterleaveUpper(DI16(), low, high));
    words[0] = hn::ConcatLowerLower(DI32(), upper, lower);
    words[1] = hn::ConcatUpperUpper(DI32(), upper, lower);
#else
    const hn::Half<DI16> half;
    const auto join = [](auto a, auto b) HWY_ATTR {
      return hn::Or(hn::PromoteTo(DI32(), a), hn::ShiftLeft<16>(hn::PromoteTo(DI32(), b)));
    };
    words[0] = join(hn::LowerHalf(half, low), hn::LowerHalf(half, high));
    words[1] = join(hn::UpperHalf(half, low), hn::UpperHalf(half, high));
#endif
  }

  const matching::MatchJob& job_;
  int end_;
  std::int16_t* totals_;
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
