// The fast path of the nearest filter. It computes the address of each point's source pixel in
// vectors, and then copies the pixels' bytes without converting them to floats. Included once per
// target.
#if defined(SUBTEXEL_GATHER_PICKER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_GATHER_PICKER_INL
#undef SUBTEXEL_GATHER_PICKER_INL
#else
#define SUBTEXEL_GATHER_PICKER_INL
#endif

#include <bit>
#include <cstring>
#include <utility>

#include "base/simd/vectors-inl.hpp"
#include "engines/gather/cpu/stretch.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

class StretchPicker {
 public:
  StretchPicker(const GatherJob& job, int item)
      : source_(job.source),
        origin_(job.images.origin(item)),
        target_stride_(job.target.row_stride) {
    if (source_.taps == 1 && job.max_reach == 0 && job.target.type == source_.type &&
        job.target.packed_rows() && job.images.packed_rows() &&
        std::in_range<std::uint32_t>(job.images.row_stride)) {
      choose_copy<1, 2, 3, 4, 8>(job.images.pixel_size());  // others are rare
    }
    const auto size = static_cast<std::size_t>(job.images.element_size);
    for (std::size_t c = 0; c < 4; ++c) {
      const std::uint32_t bits = element_bits(source_.type, source_.fill[c]);
      std::memcpy(fill_ + c * size, &bits, size);
    }
  }

  [[nodiscard]] bool suits() const { return copy_ != nullptr; }

  /// Returns false, and writes nothing, if a point is outside the source and the border is not
  /// constant. It reads `points` in whole vectors, as StretchSampler does.
  bool pick(const StretchPoints& points, int count, std::uint8_t* target) {
    return pick_at(count, target, [&](int axis, int i) HWY_ATTR {
      return hn::Load(Doubles(), (axis == 0 ? points.x : points.y) + i);
    });
  }

  /// The same for affine_point() of the pixels from (left, y) on.
  bool pick(const Homography& matrix, int left, int y, int count, std::uint8_t* target) {
    const auto columns = hn::Iota(Doubles(), left);
    const double slopes[] = {matrix.m[0], matrix.m[3]};
    const double starts[] = {fma(matrix.m[1], y, matrix.m[2]), fma(matrix.m[4], y, matrix.m[5])};
    return pick_at(count, target, [&](int axis, int i) HWY_ATTR {
      return fused(hn::Set(Doubles(), slopes[axis]), hn::Add(columns, hn::Set(Doubles(), i)),
                   hn::Set(Doubles(), starts[axis]));
    });
  }

 private:
  using Doubles = hn::ScalableTag<double>;

  template <class Locate>
  HWY_INLINE bool pick_at(int count, std::uint8_t* target, const Locate& coordinates_at) {
    const hn::ScalableTag<std::uint64_t> d;
    const hn::ScalableTag<std::uint32_t> words;
    // Unlike Rounding::fixed(), this keeps all high bits of the biased coordinate. A negative, far
    // or NaN coordinate then gives a huge unsigned index, which fails the bounds test.
    constexpr std::uint64_t kZero = std::bit_cast<std::uint64_t>(Rounding::kMagic) >> kFractionBits;
    const auto bias = hn::Set(Doubles(), source_.rounding.bias);
    const auto indices = [&](auto coordinates) HWY_ATTR {
      const auto sums = hn::BitCast(d, hn::Add(coordinates, bias));
      return hn::Sub(hn::ShiftRight<kFractionBits>(sums), hn::Set(d, kZero));
    };
    const auto broadcast = [&](auto value)
                               HWY_ATTR { return hn::Set(d, static_cast<std::uint64_t>(value)); };
    const auto times = [&](auto first, auto second) HWY_ATTR {
      return hn::MulEven(hn::BitCast(words, first), hn::BitCast(words, second));
    };
    const auto width = broadcast(source_.width);
    const auto height = broadcast(source_.height);
    const auto row_stride = broadcast(source_.strides.row);
    const auto pixel_stride = broadcast(source_.strides.pixel);
    const auto origin = broadcast(reinterpret_cast<std::uintptr_t>(origin_));
    const auto fill = broadcast(reinterpret_cast<std::uintptr_t>(fill_));
    auto all_inside = hn::Eq(fill, fill);
    for (int i = 0; i < count; i += static_cast<int>(hn::Lanes(d))) {
      const auto x = indices(coordinates_at(0, i));
      const auto y = indices(coordinates_at(1, i));
      const auto inside = hn::And(hn::Lt(x, width), hn::Lt(y, height));
      const auto offsets = hn::Add(times(y, row_stride), times(x, pixel_stride));
      hn::Store(hn::IfThenElse(inside, hn::Add(origin, offsets), fill), d, addresses_ + i);
      all_inside = hn::And(all_inside, inside);
    }
    if (source_.border != Border::constant && !hn::AllTrue(d, all_inside)) return false;
    // No hardware prefetcher follows a slanted line, or the short rows of a tile.
    constexpr int kRowsAhead = 8;
    const auto ahead = static_cast<std::uint64_t>(kRowsAhead * source_.strides.row);
    for (int i = 0; i < count; i += 16)
      __builtin_prefetch(std::bit_cast<const void*>(addresses_[i] + ahead));
    for (int byte = 0; byte < count * source_.strides.pixel; byte += 64)
      __builtin_prefetch(target + kRowsAhead * target_stride_ + byte, 1);
    copy_(addresses_, count, target);
    return true;
  }

  template <int Bytes>
  static void copy(const std::uint64_t* HWY_RESTRICT addresses, int count,
                   std::uint8_t* HWY_RESTRICT target) {
    HWY_UNROLL(8)
    for (int i = 0; i < count; ++i)
      std::memcpy(target + i * Bytes, std::bit_cast<const void*>(addresses[i]), Bytes);
  }

  template <int... Sizes>
  void choose_copy(int pixel_size) {
    ((copy_ = pixel_size == Sizes ? copy<Sizes> : copy_), ...);
  }

  alignas(64) std::uint64_t addresses_[kStretch] = {};
  SampleSource source_;
  const std::uint8_t* origin_;
  std::int64_t target_stride_;
  decltype(&copy<1>) copy_ = nullptr;
  std::uint8_t fill_[16] = {};
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
