// OpenCV's 8-bit linear resize on the CPU. The two source rows in use are kept, blended
// horizontally, for as long as output rows need them.
#include <optional>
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

/// The horizontal pass for packed rows of at least 16 bytes. A step reads 16 of them, brings the
/// taps of up to four output elements side by side, and weighs those.
class ShuffledRow {
 public:
  ShuffledRow(const Batch& source, std::span<const TapPair> columns, Arena& arena)
      : columns_(columns),
        channels_(source.channels),
        count_(static_cast<int>(columns.size()) * channels_) {
    for (int first = 0; first < count_ && elements_in_step_ > channels_; first += 4) {
      const Interval bytes = bytes_under(first);
      if (bytes.count > 16) elements_in_step_ = channels_;
    }
    steps_ = {arena.take<Step>(divide_up(count_, elements_in_step_)),
              static_cast<std::size_t>(divide_up(count_, elements_in_step_))};
    int first = 0;
    for (Step& step : steps_) {
      step = {.offset = std::min(bytes_under(first).first, source.width * channels_ - 16)};
      for (int i = 0; i < 2 * std::min(elements_in_step_, count_ - first); ++i) {
        step.order[i] =
            static_cast<std::uint16_t>(0x8000 + byte_of(first + i / 2, i % 2) - step.offset);
        step.weights[i] = static_cast<std::int16_t>(taps_of(first + i / 2).weight[i % 2]);
      }
      first += elements_in_step_;
    }
  }

  /// Writes up to 3 elements past the last.
  void blend(const std::uint8_t* row, std::int16_t* blended) const {
    const hn::Full128<std::uint8_t> bytes;
    const hn::Full128<std::int16_t> taps;
    const hn::Full128<std::int32_t> sums;
    const hn::Full64<std::int16_t> results;
    const int advance = elements_in_step_;
    for (const Step& step : steps_) {
      const auto order = hn::Load(bytes, reinterpret_cast<const std::uint8_t*>(step.order));
      const auto pairs = hn::TableLookupBytesOr0(hn::LoadU(bytes, row + step.offset), order);
      auto second = hn::Zero(sums);
      const auto first = hn::ReorderWidenMulAccumulate(
          sums, hn::BitCast(taps, pairs), hn::Load(taps, step.weights), hn::Zero(sums), second);
      const auto sum = hn::ShiftRight<4>(hn::RearrangeToOddPlusEven(first, second));
      hn::StoreU(hn::DemoteTo(results, sum), results, blended);
      blended += advance;
    }
  }

 private:
  struct alignas(16) Step {
    // Shuffle indices. Each high byte is 0x80, which gives zero and so widens the tap to 16 bits.
    std::uint16_t order[8] = {};
    std::int16_t weights[8] = {};
    int offset;
  };

  [[nodiscard]] const TapPair& taps_of(int element) const {
    return columns_[static_cast<std::size_t>(element / channels_)];
  }

  [[nodiscard]] int byte_of(int element, int tap) const {
    return taps_of(element).index[tap] * channels_ + element % channels_;
  }

  [[nodiscard]] Interval bytes_under(int first) const {
    int lowest = byte_of(first, 0);
    int highest = lowest;
    for (int element = first; element < std::min(first + elements_in_step_, count_); ++element) {
      lowest = std::min(lowest, byte_of(element, 0));
      highest = std::max(highest, byte_of(element, 1));
    }
    return {lowest, highest + 1 - lowest};
  }

  std::span<const TapPair> columns_;
  int channels_;
  int count_;
  int elements_in_step_ = 4;  // or one pixel's, if four would lie too far apart
  std::span<Step> steps_;
};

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
  Kept kept[2] = {{-1, arena.take<std::int16_t>(count + 3)},
                  {-1, arena.take<std::int16_t>(count + 3)}};
  // Building a ShuffledRow takes as long as blending a few rows without one, so short bands skip
  // it.
  std::optional<ShuffledRow> shuffled;
  if (source.packed_rows() && source.row_size() >= 16 && band.end - band.begin >= 8)
    shuffled.emplace(source, columns, arena);
  auto* staged = arena.take<std::uint8_t>(count);
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
    const TapPair& taps = rows[y];
    if (kept[0].row != taps.index[0] && kept[1].row == taps.index[0]) std::swap(kept[0], kept[1]);
    const int distinct = taps.index[0] == taps.index[1] ? 1 : 2;
    for (int r = 0; r < distinct; ++r) {
      if (std::exchange(kept[r].row, taps.index[r]) == taps.index[r]) continue;
      const std::uint8_t* row = source.origin(band.item) + taps.index[r] * source.row_stride;
      shuffled ? shuffled->blend(row, kept[r].values) : blend(source, row, columns, kept[r].values);
    }
    write_pixels(target, target.origin(band.item) + y * target.row_stride, target.width, staged,
                 [&](std::uint8_t* packed) {
                   blend_two_rows(taps, kept[0].values, kept[distinct - 1].values, count, packed);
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
