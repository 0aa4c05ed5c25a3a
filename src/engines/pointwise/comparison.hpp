#pragma once

#include "engines/pointwise/job.hpp"

namespace subtexel::detail {

/// What a ThresholdJob does to the elements of one item.
template <class T>
class Comparison {
 public:
  SUBTEXEL_SHARED Comparison(const ThresholdJob& job, std::int64_t item)
      : above_(job.invert ? 0 : 255) {
    const float level = job.levels == nullptr ? job.level : job.levels[item];
    constexpr float kReach = sizeof(T) == 1 ? 256 : 65536;  // beyond any difference of elements
    level_ = static_cast<Wide>(
        std::is_integral_v<T> ? floorf(lesser(greater(level, -kReach), kReach)) : level);
  }

  SUBTEXEL_SHARED std::uint8_t operator()(T value) const { return judged(widened<Wide>(value)); }

  SUBTEXEL_SHARED std::uint8_t operator()(T value, T base) const {
    return judged(static_cast<Wide>(widened<Wide>(value) - widened<Wide>(base)));
  }

  /// Compares four bytes at once. The even and the odd bytes are each spread into 16-bit fields,
  /// where 0x7FFF - level + value - base has its top bit set exactly if value - base > level.
  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t of_four(std::uint32_t values,
                                                      std::uint32_t bases) const {
    constexpr std::uint32_t kEven = 0x00FF'00FF;
    const std::uint32_t lift = unsigned(0x7FFF - level_) * 0x1'0001;
    const std::uint32_t even = lift + (values & kEven) - (bases & kEven);
    const std::uint32_t odd = lift + (values >> 8 & kEven) - (bases >> 8 & kEven);
    return ((even >> 15 & 0x1'0001) | (odd >> 7 & 0x100'0100)) * 255 ^ (above_ == 0 ? ~0U : 0);
  }

 private:
  using Wide = std::conditional_t<sizeof(T) == 1, std::int16_t,
                                  std::conditional_t<std::is_integral_v<T>, int, float>>;

  [[nodiscard]] SUBTEXEL_SHARED std::uint8_t judged(Wide difference) const {
    return static_cast<std::uint8_t>(difference > level_ ? above_ : ~above_);
  }

  std::uint8_t above_;
  Wide level_;
};

}  // namespace subtexel::detail
