// The floating-point resize on the CPU, in tiles of kLanes output rows by a block of columns.
// The vertical pass decodes each source row of a tile once, and adds it to every output row that
// wants it. The horizontal pass then runs with those rows across the lanes.
#include <algorithm>

#include "core/rows.hpp"
#include "separable/cpu/banded_plan.hpp"
#include "separable/cpu/float_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "separable/cpu/float.cpp"
#include <hwy/foreach_target.h>

#include "separable/cpu/float_ends-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

constexpr DF32 kFloats;

/// columns[i] gets element i of each of kLanes rows, for `count` rounded up to 4.
void rows_to_columns(const float* rows, std::ptrdiff_t pitch, int count, float* columns) {
  for (int i = 0; i < count; i += 4) {
    VU8 words[4];
    load_rows(reinterpret_cast<const std::uint8_t*>(rows + i), pitch * 4, words);
    transpose_words(words);
    for (int w = 0; w < 4; ++w, columns += kLanes)
      hn::Store(hn::BitCast(kFloats, words[w]), kFloats, columns);
  }
}

void columns_to_rows(const float* columns, int count, float* rows, std::ptrdiff_t pitch) {
  for (int i = 0; i < count; i += 4) {
    VU8 words[4];
    for (int w = 0; w < 4; ++w, columns += kLanes)
      words[w] = hn::BitCast(DU8(), hn::Load(kFloats, columns));
    transpose_words(words);
    store_rows(words, reinterpret_cast<std::uint8_t*>(rows + i), pitch * 4);
  }
}

/// Ends a block of taps: moves `sums` into `earlier`, or after the last block the total back.
void carry_block(float* HWY_RESTRICT sums, double* HWY_RESTRICT earlier, int count, bool first,
                 bool last) {
  if (first) std::fill_n(earlier, count, 0.0);
  for (int i = 0; i < count; ++i) earlier[i] += sums[i];
  if (!last) return;
  for (int i = 0; i < count; ++i) sums[i] = static_cast<float>(earlier[i]);
}

template <int Channels>
HWY_INLINE void sum_taps(const float* weights, int taps, const float* column, float* results) {
  VF32 sums[Channels];
  for (VF32& sum : sums) sum = hn::Zero(kFloats);
  for (int tap = 0; tap < taps; ++tap) {
    const VF32 weight = hn::Set(kFloats, weights[tap]);
    for (int c = 0; c < Channels; ++c, column += kLanes) {
      sums[c] = fused(weight, hn::Load(kFloats, column), sums[c]);
    }
  }
  for (int c = 0; c < Channels; ++c) hn::Store(sums[c], kFloats, results + c * kLanes);
}

template <int Channels>
void filter_columns(const FloatWeights& x, int begin, int end, const float* columns,
                    float* results) {
  constexpr std::ptrdiff_t kPixel = std::ptrdiff_t{Channels} * kLanes;
  const int first_pixel = x.window(begin).first;
  for (int output = begin; output < end; ++output, results += kPixel) {
    const Window window = x.window(output);
    const float* column = columns + (window.first - first_pixel) * kPixel;
    if (window.count <= kTapsPerBlock) {
      sum_taps<Channels>(x.taps(output), window.count, column, results);
      continue;
    }
    double earlier[kPixel] = {};
    for (int tap = 0; tap < window.count; tap += kTapsPerBlock) {
      const int taps = std::min(kTapsPerBlock, window.count - tap);
      sum_taps<Channels>(x.taps(output) + tap, taps, column + tap * kPixel, results);
      carry_block(results, earlier, kPixel, false, tap + taps == window.count);
    }
  }
}

class FloatBand {
 public:
  FloatBand(const FloatTables& tables, const Batch& source, const Batch& target, const Band& band,
            Arena& arena)
      : tables_(tables), source_(source), target_(target), band_(band) {
    // Long enough to hide the columns that neighbouring blocks share, and short enough for L1.
    constexpr int kBlockElements = 768;
    const FloatWeights& x = tables.x;
    const double pixels = std::max(kBlockElements / source.channels, 4 * x.max_taps);
    block_outputs_ = static_cast<int>(
        std::clamp<double>(pixels / tables.recipe.x.ratio(), 1, kBlockElements / source.channels));
    int widest = block_outputs_;
    for (int begin = 0; begin < x.size(); begin += block_outputs_) {
      widest =
          std::max(widest, x.footprint(begin, std::min(begin + block_outputs_, x.size())).count);
    }
    // An odd number of cache lines keeps the rows in different cache sets.
    pitch_ = std::ptrdiff_t{divide_up(widest * source.channels, 16) | 1} * 16;
    staged_ = arena.take<std::uint8_t>(pitch_ * source.element_size);
    decoded_ = arena.take<float>(pitch_);
    spare_ = arena.take<float>(pitch_);
    rows_ = arena.take<float>(pitch_ * kLanes);
    columns_ = arena.take<float>(pitch_ * kLanes);
    results_ =
        arena.take<float>(std::ptrdiff_t{round_up(block_outputs_ * source.channels, 4)} * kLanes);
    earlier_ = arena.take<double>(tables.y.max_taps > kTapsPerBlock ? pitch_ * kLanes : 0);
    with_element(source.type, [this](auto element) {
      decode_ = decode_elements<decltype(element)>;
      encode_ = encode_elements<decltype(element)>;
    });
  }

  void run() const {
    const int channels = source_.channels;
    const auto filter =
        with_channels(channels, [](auto count) { return filter_columns<decltype(count)::value>; });
    for (int top = band_.begin; top < band_.end; top += kLanes) {
      const int bottom = std::min(top + kLanes, band_.end);
      for (int begin = 0; begin < target_.width; begin += block_outputs_) {
        const int end = std::min(begin + block_outputs_, target_.width);
        const Window pixels = tables_.x.footprint(begin, end);
        filter_rows(top, bottom, pixels);
        rows_to_columns(rows_, pitch_, pixels.count * channels, columns_);
        filter(tables_.x, begin, end, columns_, results_);
        columns_to_rows(results_, (end - begin) * channels, rows_, pitch_);
        for (int y = top; y < bottom; ++y)
          write(rows_ + (y - top) * pitch_, y, {begin, end - begin});
      }
    }
  }

 private:
  void filter_rows(int top, int bottom, Window pixels) const {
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

  void write(float* values, int y, Window pixels) const {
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
};

}  // namespace

void resize_float_band(const FloatTables& tables, const Batch& source, const Batch& target,
                       const Band& band, Arena& arena) {
  FloatBand(tables, source, target, band, arena).run();
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {
namespace {

HWY_EXPORT(resize_float_band);

class FloatPlan final : public BandedPlan {
 public:
  explicit FloatPlan(const Recipe& recipe) : tables_(recipe) {}

  [[nodiscard]] std::string_view kernel() const override { return "cpu_resize_float"; }
  [[nodiscard]] std::size_t bytes() const override { return tables_.x.bytes() + tables_.y.bytes(); }

 private:
  void run_band(const Batch& source, const Batch& target, const Band& band,
                Arena& arena) const override {
    HWY_DYNAMIC_DISPATCH(resize_float_band)(tables_, source, target, band, arena);
  }

  FloatTables tables_;
};

}  // namespace

std::unique_ptr<CpuResizePlan> plan_cpu_float(const Recipe& recipe) {
  return std::make_unique<FloatPlan>(recipe);
}

}  // namespace subtexel::detail
#endif
