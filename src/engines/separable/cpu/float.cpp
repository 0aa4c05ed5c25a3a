// The floating-point resize on the CPU, in tiles of up to kLanes output rows by a block of columns.
//
// The vertical pass comes first. For packed rows that convert to float cheaply, sum_window() adds
// up each output row's window in registers. Otherwise spread_rows() decodes each source row once,
// and adds it to every output row whose window holds it.
//
// The horizontal pass transposes the tile, so that each lane has one row. If pixels have 3 or 4
// channels and each is used about once, it skips the transposition and gives each lane a channel.
#include <algorithm>

#include "base/cpu/rows.hpp"
#include "base/fail.hpp"
#include "engines/separable/cpu/float_tables.hpp"
#include "engines/separable/plans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/separable/cpu/float.cpp"
#include <hwy/foreach_target.h>

#include "engines/separable/cpu/float_passes-inl.hpp"
#include "engines/separable/cpu/halving-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

class FloatBand {
 public:
  FloatBand(const FloatTables& tables, const Batch& source, const Batch& target, const Band& band,
            Arena& arena)
      : tables_(tables), source_(source), target_(target), band_(band) {
    with_element<TypeSet::filter>(source.type, [this](auto element) {
      decode_ = decode_elements<decltype(element)>;
      encode_ = encode_elements<decltype(element)>;
      choose_row_sum<decltype(element)>();
    });
    // spread_rows() needs narrow tiles, whose sums stay in the L1 cache. sum_window() gains more
    // from reading long runs of memory.
    const int source_elements = sum_rows_ != nullptr ? 4096 : 768;
    const int most_outputs = 1024 / source.channels;
    const FloatWeights& x = tables.x;
    by_pixel_ = sum_rows_ != nullptr && source.channels >= 3 && x.max_taps <= kTapsPerBlock &&
                x.max_taps <= 2 * tables.recipe.x.ratio() + 1;
    const double pixels = std::max(source_elements / source.channels, 4 * x.max_taps);
    block_outputs_ =
        static_cast<int>(std::clamp<double>(pixels / tables.recipe.x.ratio(), 1, most_outputs));
    int widest = block_outputs_;
    for (int begin = 0; begin < x.size(); begin += block_outputs_) {
      widest =
          std::max(widest, x.footprint(begin, std::min(begin + block_outputs_, x.size())).count);
    }
    // An odd number of cache lines keeps the rows in different cache sets.
    pitch_ = std::ptrdiff_t{divide_up(widest * source.channels + 1, 16) | 1} * 16;
    staged_ = arena.take<std::uint8_t>(pitch_ * source.element_size);
    decoded_ = arena.take<float>(pitch_);
    spare_ = arena.take<float>(pitch_);
    rows_ = arena.take<float>(pitch_ * kLanes);
    columns_ = arena.take<float>(pitch_ * kLanes);
    results_ =
        arena.take<float>(std::ptrdiff_t{round_up(block_outputs_ * source.channels, 4)} * kLanes);
    earlier_ = arena.take<double>(tables.y.max_taps > kTapsPerBlock ? pitch_ * kLanes : 0);
  }

  void run() const {
    const int channels = source_.channels;
    const int tile_rows = by_pixel_ ? kPixelRows : kLanes;
    for (int top = band_.begin; top < band_.end; top += tile_rows) {
      const int bottom = std::min(top + tile_rows, band_.end);
      for (int begin = 0; begin < target_.width; begin += block_outputs_) {
        allow_interrupt();
        const int end = std::min(begin + block_outputs_, target_.width);
        const Interval pixels = tables_.x.footprint(begin, end);
        if (sum_rows_ != nullptr && pixels.count * channels >= kRowStep) {
          for (int y = top; y < bottom; ++y) sum_window(y, pixels, rows_ + (y - top) * pitch_);
        } else {
          spread_rows(top, bottom, pixels);
        }
        float* results = go_across(begin, end, pixels.count * channels);
        for (int y = top; y < bottom; ++y)
          write(results + (y - top) * pitch_, y, {begin, end - begin});
      }
    }
  }

 private:
  template <class T>
  void choose_row_sum() {
    if (!kConvertsInVectors<T> || tables_.recipe.linear_light || !source_.packed_rows()) return;
    sum_rows_ = sum_source_rows<T, 0>;
    if (tables_.recipe.premultiply) {
      sum_rows_ = source_.channels == 4 ? sum_source_rows<T, 4> : sum_source_rows<T, 2>;
    }
  }

  // The horizontal pass for outputs begin..end - 1. It reads `count` elements from each row of
  // rows_, and returns rows of results that are pitch_ apart.
  [[nodiscard]] float* go_across(int begin, int end, int count) const {
    const int channels = source_.channels;
    if (by_pixel_) {
      filter_pixels(tables_.x, begin, end, channels, rows_, pitch_, columns_);
      return columns_;
    }
    const auto filter =
        with_channels(channels, [](auto known) { return filter_columns<decltype(known)::value>; });
    rows_to_columns(rows_, pitch_, count, columns_);
    filter(tables_.x, begin, end, columns_, results_);
    columns_to_rows(results_, (end - begin) * channels, rows_, pitch_);
    return rows_;
  }

  void sum_window(int y, Interval pixels, float* sums) const {
    const Interval rows = tables_.y.window(y);
    const int count = pixels.count * source_.channels;
    const std::uint8_t* origin = source_.origin(band_.item) + pixels.first * source_.pixel_stride;
    for (int tap = 0; tap < rows.count; tap += kTapsPerBlock) {
      const int taps = std::min(kTapsPerBlock, rows.count - tap);
      sum_rows_(tables_.y.taps(y) + tap, taps, origin + (rows.first + tap) * source_.row_stride,
                source_.row_stride, count, sums);
      if (taps < rows.count) carry_block(sums, earlier_, count, tap == 0, tap + taps == rows.count);
    }
  }

  void spread_rows(int top, int bottom, Interval pixels) const {
    const FloatWeights& y = tables_.y;
    const int count = pixels.count * source_.channels;
    const std::uint8_t* origin = source_.origin(band_.item) + pixels.first * source_.pixel_stride;
    int open = top;  // the first output row whose window has not ended
    for (int row = y.window(top).first; open < bottom; ++row) {
      row = std::max(row, y.window(open).first);
      const std::uint8_t* first = origin + row * source_.row_stride;
      // A tile's rows are too many and too short for the hardware's prefetcher.
      for (int byte = 0; byte < count * source_.element_size; byte += 64) {
        __builtin_prefetch(first + kRowsAhead * source_.row_stride + byte, 0, 2);
      }
      decode_(tables_, source_.channels, packed_pixels(source_, first, pixels.count, staged_),
              count, spare_, decoded_);
      for (int output = open; output < bottom && y.window(output).first <= row; ++output) {
        add_row(output, row - y.window(output).first, (output - top) * pitch_, count);
      }
      while (open < bottom && y.window(open).end() == row + 1) ++open;
    }
  }

  void add_row(int output, int tap, std::ptrdiff_t offset, int count) const {
    float* HWY_RESTRICT sums = rows_ + offset;
    const float* HWY_RESTRICT decoded = decoded_;
    const VF32 weight = hn::Set(kFloats, tables_.y.taps(output)[tap]);
    const bool starts_block = tap % kTapsPerBlock == 0;
    HWY_UNROLL(4)
    for (int i = 0; i < count; i += kLanes) {
      const VF32 sum = starts_block ? hn::Zero(kFloats) : hn::Load(kFloats, sums + i);
      hn::Store(fused(weight, hn::Load(kFloats, decoded + i), sum), kFloats, sums + i);
    }
    const int taps = tables_.y.window(output).count;
    if (taps > kTapsPerBlock && (tap + 1 == taps || (tap + 1) % kTapsPerBlock == 0)) {
      carry_block(sums, earlier_ + offset, count, tap < kTapsPerBlock, tap + 1 == taps);
    }
  }

  void write(float* values, int y, Interval pixels) const {
    std::uint8_t* first =
        target_.origin(band_.item) + y * target_.row_stride + pixels.first * target_.pixel_stride;
    write_pixels(target_, first, pixels.count, staged_, [&](void* packed) {
      encode_(tables_.recipe, target_.channels, values, pixels.count * target_.channels, spare_,
              packed);
    });
  }

  static constexpr int kRowsAhead = 6;

  const FloatTables& tables_;
  const Batch& source_;
  const Batch& target_;
  Band band_;
  bool by_pixel_ = false;
  int block_outputs_ = 0;
  std::ptrdiff_t pitch_ = 0;
  std::uint8_t* staged_ = nullptr;
  float* decoded_ = nullptr;
  float* spare_ = nullptr;
  float* rows_ = nullptr;
  float* columns_ = nullptr;
  float* results_ = nullptr;
  double* earlier_ = nullptr;
  decltype(&decode_elements<float>) decode_ = nullptr;
  decltype(&encode_elements<float>) encode_ = nullptr;
  decltype(&sum_source_rows<float, 0>) sum_rows_ = nullptr;
};

}  // namespace

void resize_float_band(const FloatTables& tables, const Batch& source, const Batch& target,
                       const Band& band, Arena& arena) {
  if (halves_bytes(tables.recipe, source, target))
    return halve_band(halved_part(tables.recipe, source), target, band);
  FloatBand(tables, source, target, band, arena).run();
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {
namespace {

HWY_EXPORT(resize_float_band);

class FloatPlan final : public CpuResizePlan {
 public:
  explicit FloatPlan(const Recipe& recipe) : tables_(recipe) {}

  [[nodiscard]] std::string describe() const override {
    return fmt::format("cpu resize: floating point, {} by {} taps", tables_.x.max_taps,
                       tables_.y.max_taps);
  }
  [[nodiscard]] std::size_t bytes() const override { return tables_.x.bytes() + tables_.y.bytes(); }

  void run_band(const Batch& source, const Batch& target, const Band& band,
                Arena& arena) const override {
    HWY_DYNAMIC_DISPATCH(resize_float_band)(tables_, source, target, band, arena);
  }

 private:
  FloatTables tables_;
};

}  // namespace

std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe) {
  return std::make_unique<FloatPlan>(recipe);
}

}  // namespace subtexel::detail
#endif
