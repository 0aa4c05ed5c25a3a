// From a stretch of points to their samples. Included once per target.
#if defined(SUBTEXEL_GATHER_SAMPLER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_GATHER_SAMPLER_INL
#undef SUBTEXEL_GATHER_SAMPLER_INL
#else
#define SUBTEXEL_GATHER_SAMPLER_INL
#endif

#include <algorithm>
#include <bit>

#include "engines/gather/cpu/blend-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

/// Taps inside the image are read in place. For a point whose taps cross a border or are not
/// packed, they are first copied into a small buffer. Only two kinds of point fall back on the
/// scalar sample_by_definition(): those that straddle a constant border, and far ones.
class StretchSampler {
 public:
  StretchSampler(const Batch& images, const SampleSource& source, int item)
      : source_(source),
        origin_(images.origin(item)),
        blend_(blend_for(source)),
        pixel_size_(images.pixel_size()) {
    const int read_pixels = divide_up(round_up(source_.taps * pixel_size_, 16), pixel_size_);
    columns_inside_ = images.packed_rows() ? std::max(0, source_.width - read_pixels + 1) : 0;
    rows_inside_ = std::max(0, source_.height - source_.taps + 1);
  }

  /// Works in whole vectors, so all points up to the end of the last must have been set.
  void sample(const StretchPoints& points, int count, Planes& planes) {
    locate(points.x, round_up(count, kLanes), source_.width, positions_.column, positions_.across);
    locate(points.y, round_up(count, kLanes), source_.height, positions_.row, positions_.down);
    point_at_taps(round_up(count, kLanes));
    int done = 0;
    for (int first = 0; first < count; first += kLanes) {
      const auto below = [first](const int* indices, int limit) HWY_ATTR {
        const VI32 index = hn::Load(DI32(), indices + first);
        return hn::AndNot(hn::Lt(index, hn::Zero(DI32())), hn::Lt(index, hn::Set(DI32(), limit)));
      };
      if (hn::AllTrue(DI32(), hn::And(below(positions_.column, columns_inside_),
                                      below(positions_.row, rows_inside_)))) {
        continue;
      }
      if (done < first) blend_(source_, rows_, positions_, done, first, planes);
      sample_at_border(points, first, planes);
      done = first + kLanes;
    }
    blend_(source_, rows_, positions_, done, count, planes);
  }

  /// Prefetches the source some rows below the stretch that was just sampled. No hardware
  /// prefetcher follows a slanted line.
  void prefetch_below(int count) const {
    constexpr int kRowsAhead = 6;
    const std::int64_t ahead = kRowsAhead * source_.strides.row;
    for (int i = 0; i < count; i += 2) __builtin_prefetch(rows_[0][i] + ahead);
  }

 private:
  // Finds the first tap's index and the fraction of each coordinate. It is Rounding followed by
  // wrapped_once(), done on the low and high 32 bits of each biased double.
  void locate(const double* HWY_RESTRICT coordinates, int count, int size,
              int* HWY_RESTRICT indices, float* HWY_RESTRICT fractions) const {
    const hn::ScalableTag<double> wide;
    const hn::ScalableTag<std::uint32_t> words;
    const DI32 d;
    // One unit of the high word is 256 pixels, so the test for kNear is that coarse. Points within
    // 256 pixels of that limit are marked as far too.
    constexpr auto kHighOfZero =
        static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(Rounding::kMagic) >> 32);
    constexpr auto kReach = static_cast<std::uint32_t>(kNear / 256) - 1;
    const auto bias = hn::Set(wide, source_.rounding.bias);
    const VI32 mask = hn::Set(d, source_.rounding.mask);
    const auto first_tap =
        hn::Set(words, Rounding::kMagicIndex + static_cast<unsigned>(taps_before(source_.taps)));
    const bool wraps = source_.border == Border::wrap;
    const VI32 period = hn::Set(d, size);
    for (int i = 0; i < count; i += kLanes) {
      const auto biased = [&](int at) HWY_ATTR {
        return hn::BitCast(words, hn::Add(hn::Load(wide, coordinates + at), bias));
      };
      const auto low = hn::ConcatEven(words, biased(i + kLanes / 2), biased(i));
      const auto high = hn::ConcatOdd(words, biased(i + kLanes / 2), biased(i));
      const auto whole =
          hn::Or(hn::ShiftLeft<32 - kFractionBits>(high), hn::ShiftRight<kFractionBits>(low));
      VI32 index = hn::BitCast(d, hn::Sub(whole, first_tap));
      if (wraps) {
        index = hn::Sub(hn::Add(index, hn::And(hn::BroadcastSignBit(index), period)),
                        hn::IfThenZeroElse(hn::Lt(index, period), period));
      }
      const auto near =
          hn::Lt(hn::Sub(high, hn::Set(words, kHighOfZero - kReach)), hn::Set(words, 2 * kReach));
      hn::Store(hn::IfThenElse(hn::RebindMask(d, near), index, hn::Set(d, Positions::kFar)), d,
                indices + i);
      const VF32 fraction = hn::ConvertTo(DF32(), hn::And(hn::BitCast(d, low), mask));
      hn::Store(hn::Mul(fraction, hn::Set(DF32(), 0x1p-24F)), DF32(), fractions + i);
    }
  }

  // Sets the address of each row of taps. This is a separate pass over the whole stretch, because
  // loading an element of a vector that was only just stored is slow.
  HWY_INLINE void point_at_taps(int count) {
    const std::int64_t stride = source_.strides.row;
    const std::uint8_t* origin = origin_;
    const int pixel_size = pixel_size_;
    const int last_column = source_.width - 1;
    const int last_row = source_.height - 1;
    for (int i = 0; i < count; ++i) {
      rows_[0][i] = origin + std::clamp(positions_.row[i], 0, last_row) * stride +
                    std::clamp(positions_.column[i], 0, last_column) * pixel_size;
    }
    for (int tap = 1, taps = source_.taps; tap < taps; ++tap) {
      for (int i = 0; i < count; ++i) rows_[tap][i] = rows_[0][i] + tap * stride;
    }
  }

  // sees_only_fill() over a vector, as a bit for each lane.
  [[nodiscard]] HWY_INLINE unsigned lanes_that_see_only_fill(int first) const {
    if (source_.border != Border::constant) return 0;
    const auto misses = [&](const int* indices, int size) HWY_ATTR {
      const VI32 index = hn::Load(DI32(), indices + first);
      return hn::Or(hn::Lt(index, hn::Set(DI32(), 1 - source_.taps)),
                    hn::Gt(index, hn::Set(DI32(), size - 1)));
    };
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(
        DI32(),
        hn::Or(misses(positions_.column, source_.width), misses(positions_.row, source_.height)),
        bits);
    return bits[0] | unsigned{bits[1]} << 8;
  }

  HWY_NOINLINE void sample_at_border(const StretchPoints& points, int first, Planes& planes) {
    const unsigned fill_lanes = lanes_that_see_only_fill(first);
    if (fill_lanes == (1U << kLanes) - 1) {
      for (int c = 0; c < 4; ++c)
        hn::Store(hn::Set(DF32(), source_.fill[c]), DF32(), planes.at[c] + first);
      return;
    }
    unsigned scalar_lanes = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      if (!is_inside(first + lane) && !find_taps(first + lane)) scalar_lanes |= 1U << lane;
    }
    blend_(source_, rows_, positions_, first, first + kLanes, planes);
    for (; scalar_lanes != 0; scalar_lanes &= scalar_lanes - 1) {
      const int i = first + std::countr_zero(scalar_lanes);
      float texel[4];
      std::copy_n(source_.fill, 4, texel);
      if ((fill_lanes >> (i - first) & 1) == 0)
        sample_by_definition(source_, origin_, {points.x[i], points.y[i]}, texel);
      for (int c = 0; c < 4; ++c) planes.at[c][i] = texel[c];
    }
  }

  [[nodiscard]] bool is_inside(int point) const {
    return unsigned(positions_.column[point]) < unsigned(columns_inside_) &&
           unsigned(positions_.row[point]) < unsigned(rows_inside_);
  }

  // Sets the rows of taps for a point that cannot simply be read in place, and copies them if
  // necessary. Returns false if the point needs sample_by_definition().
  bool find_taps(int point) {
    const int column = positions_.column[point];
    const int row = positions_.row[point];
    const int lane = point % kLanes;
    const int taps = source_.taps;
    for (int tap = 0; tap < taps; ++tap) rows_[tap][point] = copies_[lane][tap];
    const bool crosses =
        column < 0 || column > source_.width - taps || row < 0 || row > source_.height - taps;
    if (column == Positions::kFar || row == Positions::kFar ||
        (crosses && source_.border == Border::constant))
      return false;
    const bool in_place = column >= 0 && column < columns_inside_;
    std::int64_t offsets[kMaxTaps] = {};
    for (int tap = 0; !in_place && tap < taps; ++tap) {
      offsets[tap] = bordered(column + tap, source_.width, source_.border) * source_.strides.pixel;
    }
    for (int tap = 0; tap < taps; ++tap) {
      const std::uint8_t* line =
          origin_ + bordered(row + tap, source_.height, source_.border) * source_.strides.row;
      if (in_place) {
        rows_[tap][point] = line + column * pixel_size_;
      } else {
        copy_taps(line, offsets, copies_[lane][tap]);
      }
    }
    return true;
  }

  void copy_taps(const std::uint8_t* line, const std::int64_t* offsets, std::uint8_t* copy) const {
    with_element<TypeSet::filter>(source_.type, [&](auto element) {
      for (int tap = 0; tap < source_.taps; ++tap) {
        for (int c = 0; c < source_.channels; ++c, copy += sizeof element) {
          std::memcpy(copy, line + offsets[tap] + c * source_.strides.channel, sizeof element);
        }
      }
    });
  }

  SampleSource source_;
  const std::uint8_t* origin_;
  Blend blend_;
  int pixel_size_;
  int columns_inside_ = 0;
  int rows_inside_ = 0;
  Positions positions_{};
  TapRows rows_{};
  std::uint8_t copies_[kLanes][kMaxTaps][kMaxTaps * 16] = {};
};

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
