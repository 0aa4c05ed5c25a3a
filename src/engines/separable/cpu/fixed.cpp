// The 8-bit resize on the CPU. Strips of source rows go through the horizontal pass into a ring,
// from which the vertical pass makes each output row as soon as its window is there.
#include "base/colour.hpp"
#include "base/cpu/rows.hpp"
#include "base/fail.hpp"
#include "engines/separable/cpu/pair_weights.hpp"
#include "engines/separable/plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/separable/cpu/fixed.cpp"
#include <hwy/foreach_target.h>

#include "engines/separable/cpu/fixed_passes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

template <int Channels, int (*Weigh)(int, int)>
void apply_alpha_to(std::uint8_t* pixel, int count) {
  for (int x = 0; x < count; ++x, pixel += Channels) {
    for (int c = 0; c < Channels - 1; ++c) {
      pixel[c] = static_cast<std::uint8_t>(Weigh(pixel[c], pixel[Channels - 1]));
    }
  }
}

template <int (*Weigh)(int, int)>
void apply_alpha(std::uint8_t* pixels, int count, int channels) {
  (channels == 4 ? apply_alpha_to<4, Weigh> : apply_alpha_to<2, Weigh>)(pixels, count);
}

auto column_pass_for(int channel_count, int limbs) {
  return with_channels(channel_count, [limbs](auto channels) {
    constexpr int kChannels = decltype(channels)::value;
    return limbs == 1 ? ColumnPass<kChannels, 1>::run : ColumnPass<kChannels, 2>::run;
  });
}

class FixedBand {
 public:
  FixedBand(const FixedTables& tables, const Batch& source, const Batch& target, const Band& band,
            Arena& arena)
      : tables_(tables),
        source_(source),
        target_(target),
        band_(band),
        blocks_(tables.x, source.channels),
        // An odd number of cache lines keeps the ring's rows in different cache sets.
        pitch_((divide_up(round_up(target.width, ColumnBlocks::kGroup) * target.channels, 64) | 1) *
               64),
        ring_rows_(round_up(2 * tables.y.pairs - 1, kLanes) + kLanes),
        transposed_(arena.take<std::int16_t>(blocks_.halves)),
        ring_(arena.take<std::uint8_t>(ring_rows_ * pitch_)),
        window_rows_(arena.take<const std::uint8_t*>(2 * tables.y.pairs)),
        staged_source_(arena.take<std::uint8_t>(kLanes * source.row_size())),
        staged_target_(arena.take<std::uint8_t>(target.row_size())) {}

  void run() {
    int next_row = 0;  // the first source row that is not in the ring
    int next_slot = 0;
    for (int y = band_.begin; y < band_.end; ++y) {
      allow_interrupt();
      const Interval window = tables_.y.window(y);
      // Rows that no window holds are skipped.
      for (next_row = std::max(next_row, window.first); next_row < window.end();
           next_row += kLanes) {
        filter_strip(next_row, ring_ + next_slot * pitch_);
        next_slot = (next_slot + kLanes) % ring_rows_;
      }
      int slot = (next_slot + ring_rows_ - (next_row - window.first)) % ring_rows_;
      // Rows are summed in pairs. A window of odd length reads one more row, with a weight of zero.
      for (int tap = 0; tap < round_up(window.count, 2); ++tap) {
        window_rows_[tap] = ring_ + slot * pitch_;
        slot = slot + 1 == ring_rows_ ? 0 : slot + 1;
      }
      write_row(y);
    }
  }

 private:
  void filter_strip(int first_row, std::uint8_t* target) const {
    allow_interrupt();
    RowStrip<const std::uint8_t> strip{source_.origin(band_.item) + first_row * source_.row_stride,
                                       source_.row_stride};
    std::ptrdiff_t ahead = kLanes * strip.stride;
    const int rows = std::min(kLanes, source_.height - first_row);
    if (rows < kLanes || !source_.packed_rows() || tables_.recipe.premultiply) {
      for (int r = 0; r < rows; ++r) stage_row(strip.first + r * strip.stride, r);
      strip = {staged_source_, source_.row_size()};
      ahead = 0;
    }
    column_pass_for(source_.channels, tables_.x.limbs)(tables_.x, blocks_, strip, source_.width,
                                                       ahead, transposed_, {target, pitch_});
  }

  void stage_row(const std::uint8_t* row, int index) const {
    std::uint8_t* staged = staged_source_ + index * source_.row_size();
    if (packed_pixels(source_, row, source_.width, staged) == row) {
      std::memcpy(staged, row, static_cast<std::size_t>(source_.row_size()));
    }
    if (tables_.recipe.premultiply)
      apply_alpha<premultiply_bytes>(staged, source_.width, source_.channels);
  }

  void write_row(int y) const {
    std::uint8_t* row = target_.origin(band_.item) + y * target_.row_stride;
    write_pixels(target_, row, target_.width, staged_target_, [&](std::uint8_t* packed) {
      (tables_.y.limbs == 1 ? row_pass<1> : row_pass<2>)(tables_.y, y, window_rows_,
                                                         target_.width * target_.channels, packed);
      if (tables_.recipe.premultiply) {
        apply_alpha<unpremultiply_bytes>(packed, target_.width, target_.channels);
      }
    });
  }

  const FixedTables& tables_;
  const Batch& source_;
  const Batch& target_;
  Band band_;
  ColumnBlocks blocks_;
  std::ptrdiff_t pitch_;
  int ring_rows_;
  std::int16_t* transposed_;
  std::uint8_t* ring_;
  const std::uint8_t** window_rows_;
  std::uint8_t* staged_source_;
  std::uint8_t* staged_target_;
};

}  // namespace

void resize_fixed_band(const FixedTables& tables, const Batch& source, const Batch& target,
                       const Band& band, Arena& arena) {
  FixedBand(tables, source, target, band, arena).run();
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {
namespace {

HWY_EXPORT(resize_fixed_band);

class FixedPlan final : public CpuResizePlan {
 public:
  explicit FixedPlan(const Recipe& recipe)
      : tables_{recipe, PairWeights(fixed_weights(recipe, recipe.x), true),
                PairWeights(fixed_weights(recipe, recipe.y), false)} {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("cpu resize: fixed point, weights of {} and {} limbs", tables_.x.limbs,
                       tables_.y.limbs);
  }
  [[nodiscard]] std::size_t bytes() const override { return tables_.x.bytes() + tables_.y.bytes(); }

  void run_band(const Batch& source, const Batch& target, const Band& band,
                Arena& arena) const override {
    HWY_DYNAMIC_DISPATCH(resize_fixed_band)(tables_, source, target, band, arena);
  }

 private:
  FixedTables tables_;
};

}  // namespace

std::unique_ptr<CpuResizePlan> plan_cpu_fixed(const Recipe& recipe) {
  return std::make_unique<FixedPlan>(recipe);
}

}  // namespace subtexel::detail
#endif
