// Pixel stages that both devices share: writing counts to the caller's image, and mapping floats to
// 16-bit levels.
#pragma once

#include "base/colour.hpp"
#include "engines/histogram/job.hpp"

namespace subtexel::detail {

/// The number of levels: 256 for uint8, and 65,536 for uint16.
SUBTEXEL_SHARED int levels_in(const Batch& images) { return 1 << 8 * images.element_size; }

/// Writes the count of bin at.x. With `of_levels`, it sums the 8-bit levels that fall in that bin.
struct WriteTally {
  SUBTEXEL_SHARED void operator()(PixelIndex at) const {
    const std::int64_t row = std::int64_t{at.item} * job.target.height + at.y;
    std::int64_t sum = job.of_levels ? 0 : job.counts[row * job.bins.count + at.x];
    if (job.of_levels) {
      const auto level_at = [&](int edge) {
        return lesser(greater(edge * job.bins.width + job.bins.first, 0.0), kLevels - 1.0);
      };
      const int last = lesser(static_cast<int>(level_at(at.x + 1)) + 1, kLevels - 1);
      for (auto level = static_cast<int>(level_at(at.x)); level <= last; ++level)
        sum += job.bins.bin_of(level) == at.x ? job.counts[row * kLevels + level] : 0;
    }
    element_at<std::int64_t>(job.target, at) = sum;
  }

  TallyJob job;
};

/// The least and the greatest finite value of an image, as unsigned keys that sort like the floats.
/// The least is stored inverted, so both fields start at 0 and are updated by a maximum.
struct FiniteRange {
  static constexpr std::uint32_t kSign = 1U << 31;

  SUBTEXEL_SHARED void add(float value) {
    if (!(fabsf(value) < INFINITY)) return;
    const std::uint32_t key = bits_of(value) ^ (bits_of(value) >= kSign ? ~0U : kSign);
    greatest = greater(greatest, key);
    inverted_least = greater(inverted_least, ~key);
  }

  /// Maps the range linearly to 0..65535. NaN and -infinity become 0, and +infinity 65535.
  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t level_of(float value) const {
    const auto end = [](std::uint32_t key) -> double {
      return float_with_bits(key ^ (key >= kSign ? kSign : ~0U));
    };
    const double least = end(~inverted_least);
    return from_float<std::uint16_t>(
        static_cast<float>((value - least) / (end(greatest) - least) * UINT16_MAX));
  }

  std::uint32_t greatest = 0;
  std::uint32_t inverted_least = 0;
};

struct WriteLevels {
  SUBTEXEL_SHARED void operator()(PixelIndex at) const {
    element_at<std::uint16_t>(job.target, at) = ranges[at.item].level_of(value_at(job.source, at));
  }

  FiniteRangeJob job;
  const FiniteRange* ranges;
};

}  // namespace subtexel::detail
