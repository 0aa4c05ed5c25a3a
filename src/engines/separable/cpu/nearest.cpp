// Nearest-neighbour resize on the CPU. It only moves memory.
#include <cstring>

#include "base/cpu/rows.hpp"
#include "base/element.hpp"
#include "engines/separable/cpu/byte_shuffle.hpp"
#include "engines/separable/plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/separable/cpu/nearest.cpp"
#include <hwy/foreach_target.h>

#include "base/simd/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

void shuffle_row(std::span<const ByteShuffle> shuffles, const std::uint8_t* row,
                 std::uint8_t* packed) {
  const hn::Full128<std::uint8_t> d;
  for (const ByteShuffle& shuffle : shuffles) {
    const auto from_block = [&](int block) HWY_ATTR {
      return hn::TableLookupBytesOr0(
          hn::LoadU(d, row + shuffle.source + block * ByteShuffle::kBytes),
          hn::LoadU(d, shuffle.places[block]));
    };
    hn::StoreU(hn::Or(from_block(0), from_block(1)), d, packed + shuffle.target);
  }
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(shuffle_row);

namespace {

template <class T, int Channels>
void pick_pixels(const Batch& source, const std::uint8_t* row, const std::vector<int>& columns,
                 std::uint8_t* packed) {
  const std::int64_t pixel_stride = source.pixel_stride;
  const std::int64_t channel_stride = source.channel_stride;
  for (const int column : columns) {
    const std::uint8_t* pixel = row + column * pixel_stride;
    if (channel_stride == sizeof(T)) {
      std::memcpy(packed, pixel, Channels * sizeof(T));
    } else {
      for (int c = 0; c < Channels; ++c) {
        std::memcpy(packed + c * int{sizeof(T)}, pixel + c * channel_stride, sizeof(T));
      }
    }
    packed += Channels * sizeof(T);
  }
}

class NearestPlan final : public CpuResizePlan {
 public:
  explicit NearestPlan(const Recipe& recipe)
      : columns_(nearest_indices(recipe, recipe.x)), rows_(nearest_indices(recipe, recipe.y)) {}

  [[nodiscard]] std::string describe() const override { return "cpu resize: nearest"; }
  [[nodiscard]] std::size_t bytes() const override {
    return (columns_.size() + rows_.size()) * sizeof(int);
  }

  void run_band(const Batch& source, const Batch& target, const Band& band,
                Arena& arena) const override {
    const auto pick = with_bits(source.element_size, [&](auto element) {
      return with_channels(source.channels, [](auto channels) {
        return pick_pixels<decltype(element), decltype(channels)::value>;
      });
    });
    auto* staged = arena.take<std::uint8_t>(target.row_size());
    const auto shuffles = shuffles_for(source, columns_, arena);
    const std::uint8_t* previous = nullptr;
    const int* source_rows = rows_.data();
    for (int y = band.begin; y < band.end; ++y) {
      allow_interrupt();
      std::uint8_t* row = target.origin(band.item) + y * target.row_stride;
      write_pixels(target, row, target.width, staged, [&](std::uint8_t* packed) {
        if (previous == nullptr || source_rows[y] != source_rows[y - 1]) {
          const std::uint8_t* from = source.origin(band.item) + source_rows[y] * source.row_stride;
          shuffles.empty() ? pick(source, from, columns_, packed)
                           : HWY_DYNAMIC_DISPATCH(shuffle_row)(shuffles, from, packed);
        } else if (packed != previous) {
          std::memcpy(packed, previous, static_cast<std::size_t>(target.row_size()));
        }
        previous = packed;
      });
    }
  }

 private:
  std::vector<int> columns_;
  std::vector<int> rows_;
};

}  // namespace

std::unique_ptr<CpuResizePlan> plan_cpu_nearest(const Recipe& recipe) {
  return std::make_unique<NearestPlan>(recipe);
}

}  // namespace subtexel::detail
#endif
