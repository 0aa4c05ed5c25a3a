// OpenCV's 8-bit linear resize on the CPU. The two source rows in use are kept, blended
// horizontally, for as long as output rows need them.
#include <span>
#include <utility>

#include "base/cpu/rows.hpp"
#include "base/element.hpp"
#include "engines/separable/plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/separable/cpu/opencv_linear.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <int Channels>
void blend_row(const Batch& source, const std::uint8_t* row, std::span<const TapPair> columns,
               std::int16_t* HWY_RESTRICT blended) {
  for (const TapPair& taps : columns) {
    const std::uint8_t* first = row + taps.index[0] * source.pixel_stride;
    const std::uint8_t* second = row + taps.index[1] * source.pixel_stride;
    for (int c = 0; c < Channels; ++c) {
      const std::int64_t channel = c * source.channel_stride;
      *blended++ = static_cast<std::int16_t>(blend_columns(taps, first[channel], second[channel]));
    }
  }
}

void blend_two_rows(const TapPair& taps, const std::int16_t* first, const std::int16_t* second,
                    int count, std::uint8_t* target) {
  const DI16 d;
  const hn::Rebind<std::uint8_t, DI16> bytes;
  const VI16 first_weight = hn::Set(d, static_cast<std::int16_t>(taps.weight[0]));
  const VI16 second_weight = hn::Set(d, static_cast<std::int16_t>(taps.weight[1]));
  int i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    const VI16 sum = hn::Add(hn::MulHigh(hn::Load(d, first + i), first_weight),
                             hn::MulHigh(hn::Load(d, second + i), second_weight));
    const VI16 rounded = hn::ShiftRight<2>(hn::Add(sum, hn::Set(d, 2)));
    hn::StoreU(hn::DemoteTo(bytes, rounded), bytes, target + i);
  }
  for (; i < count; ++i)
    target[i] = static_cast<std::uint8_t>(blend_rows(taps, first[i], second[i]));
}

}  // namespace

void resize_opencv_band(std::span<const TapPair> columns, const TapPair* rows, const Batch& source,
                        const Batch& target, const Band& band, Arena& arena) {
  const int count = target.width * target.channels;
  const auto blend = with_channels(
      source.channels, [](auto channels) { return blend_row<decltype(channels)::value>; });
  struct Kept {
    int row;
    std::int16_t* values;
  };
  Kept kept[2] = {{-1, arena.take<std::int16_t>(count)}, {-1, arena.take<std::int16_t>(count)}};
  auto* staged = arena.take<std::uint8_t>(count);
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const TapPair& taps = rows[y];
    if (kept[0].row != taps.index[0] && kept[1].row == taps.index[0]) std::swap(kept[0], kept[1]);
    for (int r = 0; r < 2; ++r) {
      if (std::exchange(kept[r].row, taps.index[r]) == taps.index[r]) continue;
      blend(source, source.origin(band.item) + taps.index[r] * source.row_stride, columns,
            kept[r].values);
    }
    write_pixels(target, target.origin(band.item) + y * target.row_stride, target.width, staged,
                 [&](std::uint8_t* packed) {
                   blend_two_rows(taps, kept[0].values, kept[1].values, count, packed);
                 });
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {
namespace {

HWY_EXPORT(resize_opencv_band);

class OpencvLinearPlan final : public CpuResizePlan {
 public:
  explicit OpencvLinearPlan(const Recipe& recipe)
      : columns_(opencv_tap_pairs(recipe, recipe.x)), rows_(opencv_tap_pairs(recipe, recipe.y)) {}

  [[nodiscard]] std::string describe() const override { return "cpu resize: OpenCV's two taps"; }
  [[nodiscard]] std::size_t bytes() const override {
    return (columns_.size() + rows_.size()) * sizeof(TapPair);
  }

  void run_band(const Batch& source, const Batch& target, const Band& band,
                Arena& arena) const override {
    HWY_DYNAMIC_DISPATCH(resize_opencv_band)(columns_, rows_.data(), source, target, band, arena);
  }

 private:
  std::vector<TapPair> columns_;
  std::vector<TapPair> rows_;
};

}  // namespace

std::unique_ptr<CpuResizePlan> plan_cpu_opencv_linear(const Recipe& recipe) {
  return std::make_unique<OpencvLinearPlan>(recipe);
}

}  // namespace subtexel::detail
#endif
