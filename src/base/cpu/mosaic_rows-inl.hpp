// Demosaics a stretch of a row into planes of red, green and blue. Included once per target.
#if defined(SUBTEXEL_CPU_MOSAIC_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_CPU_MOSAIC_ROWS_INL
#undef SUBTEXEL_CPU_MOSAIC_ROWS_INL
#else
#define SUBTEXEL_CPU_MOSAIC_ROWS_INL
#endif

#include "base/cpu/stretches-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

template <class T, bool GreenFirst>
void demosaic_pairs(const T* HWY_RESTRICT rows, int pairs, T* HWY_RESTRICT own,
                    T* HWY_RESTRICT green, T* HWY_RESTRICT other) {
  for (int pair = 0; pair < pairs; ++pair) {
    for (int odd = 0; odd < 2; ++odd) {
      const int x = 2 * pair + odd;
      const Demosaiced<T> pixel = demosaic<T>(
          GreenFirst == (odd == 0), [&](int dx, int dy) { return rows[dy * kRoom + x + dx]; });
      own[x] = pixel.of_this_row;
      green[x] = pixel.green;
      other[x] = pixel.of_other_rows;
    }
  }
}

/// demosaic_pairs() for integers, in whole vectors.
template <class T>
void demosaic_vectors(const T* rows, int count, bool green_first, T* own, T* green, T* other) {
  const hn::ScalableTag<T> d;
  const auto one = hn::Set(d, 1);
  const auto is_green = hn::Eq(hn::And(hn::Iota(d, green_first ? 1 : 0), one), one);
  using V = decltype(hn::Zero(d));
  // (a + b + c + e + 2) / 4 without widening. The rounded mean of two rounded means is one too high
  // exactly if it was rounded up and so was at least one of the two.
  const auto mean_of_four = [one](V a, V b, V c, V e) HWY_ATTR {
    const V first = hn::AverageRound(a, b);
    const V second = hn::AverageRound(c, e);
    const V excess = hn::And(hn::Or(hn::Xor(a, b), hn::Xor(c, e)), hn::Xor(first, second));
    return hn::Sub(hn::AverageRound(first, second), hn::And(excess, one));
  };
  for (int x = 0; x < count; x += kVectorBytes / int{sizeof(T)}) {
    const auto at = [&](int dx, int dy)
                        HWY_ATTR { return hn::LoadU(d, rows + dy * kRoom + x + dx); };
    const V centre = at(0, 0);
    const V left = at(-1, 0);
    const V right = at(1, 0);
    const V above = at(0, -1);
    const V below = at(0, 1);
    const V corners = mean_of_four(at(-1, -1), at(1, -1), at(-1, 1), at(1, 1));
    hn::StoreU(hn::IfThenElse(is_green, hn::AverageRound(left, right), centre), d, own + x);
    hn::StoreU(hn::IfThenElse(is_green, centre, mean_of_four(left, right, above, below)), d,
               green + x);
    hn::StoreU(hn::IfThenElse(is_green, hn::AverageRound(above, below), corners), d, other + x);
  }
}

/// Computes every pixel both as a green one and as a red or blue one, which keeps the loop free of
/// branches. A second loop selects the right results by the column's parity.
template <class T>
HWY_NOINLINE HWY_FLATTEN void demosaic_row_by_malvar(const T* HWY_RESTRICT rows, int count,
                                                     bool green_first, T* own, T* green, T* other) {
  T beside[kRoom];
  T above[kRoom];
  T between[kRoom];
  T opposite[kRoom];
  const int whole = round_up(count, kVectorBytes / int{sizeof(T)});
  for (int x = 0; x < whole; ++x) {
    const auto at = [&](int dx, int dy) { return rows[dy * kRoom + x + dx]; };
    const Demosaiced<T> if_green = demosaic_by_malvar<T>(true, at);
    const Demosaiced<T> if_not = demosaic_by_malvar<T>(false, at);
    beside[x] = if_green.of_this_row;
    above[x] = if_green.of_other_rows;
    between[x] = if_not.green;
    opposite[x] = if_not.of_other_rows;
  }
  using Bits = hwy::UnsignedFromSize<sizeof(T)>;
  const hn::ScalableTag<Bits> d;
  const auto is_green = hn::TestBit(hn::Iota(d, green_first ? 1 : 0), hn::Set(d, 1));
  for (int x = 0; x < whole; x += kVectorBytes / int{sizeof(T)}) {
    const auto pick = [&](const T* if_green, const T* if_not, T* plane) HWY_ATTR {
      hn::StoreU(hn::IfThenElse(is_green, hn::LoadU(d, reinterpret_cast<const Bits*>(if_green + x)),
                                hn::LoadU(d, reinterpret_cast<const Bits*>(if_not + x))),
                 d, reinterpret_cast<Bits*>(plane + x));
    };
    pick(beside, rows, own);
    pick(rows, between, green);
    pick(above, opposite, other);
  }
}

template <class T>
class MosaicRows {
 public:
  MosaicRows(const CodedBatch& image, const Load& load, std::int64_t item, Arena& arena)
      : image_(image),
        item_(item),
        reach_(load.malvar ? 2 : 1),
        centre_(arena.take<T>(5 * kRoom + 4) + 2 * kRoom + 2) {}

  /// `left` is even.
  void decode(int left, int y, int count, const Planes<T>& planes) const {
    const Batch& mosaic = image_.main;
    for (int dy = -reach_; dy <= reach_; ++dy) {
      const std::uint8_t* row =
          mosaic.origin(item_) +
          bordered(y + dy, mosaic.height, Border::reflect101) * mosaic.row_stride;
      const auto at = [&](int x) {
        return row + bordered(x, mosaic.width, Border::reflect101) * mosaic.pixel_stride;
      };
      T* line = centre_ + dy * kRoom;
      const T* samples = packed_samples(at(left), mosaic.pixel_stride, count, line);
      if (samples != line) std::copy_n(samples, count, line);
      for (int dx = 0; dx < reach_; ++dx) {
        line[-1 - dx] = *reinterpret_cast<const T*>(at(left - 1 - dx));
        line[count + dx] = *reinterpret_cast<const T*>(at(left + count + dx));
      }
    }
    const std::size_t own = image_.is_red_row(y) ? 0 : 2;
    const bool green_first = image_.is_green(0, y);
    if (reach_ == 2) {
      demosaic_row_by_malvar(centre_, count, green_first, planes[own], planes[1], planes[2 - own]);
    } else if constexpr (std::is_integral_v<T>) {
      demosaic_vectors(centre_, count, green_first, planes[own], planes[1], planes[2 - own]);
    } else {
      (green_first ? demosaic_pairs<T, true>
                   : demosaic_pairs<T, false>)(centre_, divide_up(count, 2), planes[own], planes[1],
                                               planes[2 - own]);
    }
  }

 private:
  const CodedBatch& image_;
  std::int64_t item_;
  int reach_;
  T* centre_;  // the first pixel of the middle one of five rows
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
