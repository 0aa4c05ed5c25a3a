// The parts of measuring regions that the CPU and the GPU share.
#pragma once

#include "engines/regions/job.hpp"

namespace subtexel::detail::regions {

/// Reads labels of any type of integer. Negative ones are the background, like 0.
class LabelReader {
 public:
  explicit LabelReader(const Batch& labels)
      : labels_(labels), is_signed_(traits_of(labels.type).lowest < 0) {}

  SUBTEXEL_SHARED std::uint32_t operator()(PixelIndex at) const {
    const auto read = [&](auto bits) -> std::uint32_t {
      const std::uint64_t label = element_at<decltype(bits)>(labels_, at);
      if (is_signed_ && label >> (8 * sizeof bits - 1) != 0) return 0;
      return static_cast<std::uint32_t>(lesser<std::uint64_t>(label, UINT32_MAX));
    };
    if (labels_.element_size == 4) return read(std::uint32_t{});
    if (labels_.element_size == 8) return read(std::uint64_t{});
    return labels_.element_size == 1 ? read(std::uint8_t{}) : read(std::uint16_t{});
  }

  [[nodiscard]] SUBTEXEL_SHARED const Batch& labels() const { return labels_; }

 private:
  Batch labels_;
  bool is_signed_;
};

SUBTEXEL_SHARED RegionSums sums_of(Rect pixels) {
  const auto area = unsigned(pixels.right - pixels.left) * unsigned(pixels.bottom - pixels.top);
  return {std::uint64_t{area} * unsigned(pixels.left + pixels.right - 1) / 2,
          std::uint64_t{area} * unsigned(pixels.top + pixels.bottom - 1) / 2,
          area,
          unsigned(pixels.right),
          unsigned(pixels.bottom),
          ~unsigned(pixels.left),
          ~unsigned(pixels.top)};
}

}  // namespace subtexel::detail::regions
