// Strips and bands for the area kernel.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "engines/separable/gpu/area_kernel.hpp"
#include "engines/separable/halving.hpp"
#include "engines/separable/plans.hpp"
#include "gpu/tuning.hpp"

namespace subtexel::detail {
namespace {

using namespace area;
using gpu::Divisor;
using gpu::kChunkBytes;
using gpu::kSectorBytes;
using gpu::kWarpSize;

// Source chunks under the widest strip of `width` outputs, at the worst alignment.
int chunks_under(const FloatWeights& x, int width, int channels) {
  int pixels = 0;
  for (int begin = 0; begin < x.size(); begin += width) {
    pixels = std::max(pixels, x.footprint(begin, std::min(begin + width, x.size())).count);
  }
  const std::int64_t bytes = std::int64_t{pixels} * channels;
  return static_cast<int>(divide_up(bytes + kSectorBytes - 1, kChunkBytes));
}

// Finds the widest strip, of 1 to `limit` outputs, that reads at most `chunks` of a source row. It
// is then narrowed, if that fits too, so that the same number of strips share the row evenly.
int strip_width_for(const FloatWeights& x, int chunks, int limit, int channels) {
  int fits = 1;
  for (int too_wide = std::min(limit, x.size()) + 1; too_wide - fits > 1;) {
    const int width = (fits + too_wide) / 2;
    (chunks_under(x, width, channels) <= chunks ? fits : too_wide) = width;
  }
  const int even = divide_up(x.size(), divide_up(x.size(), fits));
  return chunks_under(x, even, channels) <= chunks ? even : fits;
}

struct TapList {
  explicit TapList(const FloatWeights& y) {
    for (int row = 0; row < y.size(); ++row) {
      const Interval window = y.window(row);
      for (int tap = 0; tap < window.count; ++tap) {
        taps.push_back({window.first + tap, y.taps(row)[tap], window.count - 1 - tap});
      }
      firsts.push_back(static_cast<int>(taps.size()));
    }
  }

  std::vector<Tap> taps;
  std::vector<int> firsts{0};
};

class AreaPlan final : public GpuResizePlan {
 public:
  AreaPlan(gpu::Queue& queue, const Recipe& recipe, int channels) : GpuResizePlan(queue) {
    const FloatWeights x = float_weights(recipe, recipe.x);
    const FloatWeights y = float_weights(recipe, recipe.y);
    params_.alpha = recipe.premultiply;
    column_bytes_ = (2 + x.max_taps) * 4;
    row_taps_ = y.max_taps;
    choose_strips(x, gpu::tuning_for(queue.limits()).area_strip_chunks, channels);

    const TapList rows(y);
    const auto windows_slot = table_.add(x.windows);
    const auto taps_slot = table_.add(rows.taps);
    const auto first_taps_slot = table_.add(rows.firsts);
    const auto strips_slot = table_.add(strip_columns(x, channels));
    table_.upload();
    params_.x = {table_[windows_slot], nullptr, x.size()};
    params_.taps = table_[taps_slot];
    params_.first_taps = table_[first_taps_slot];
    params_.strip_columns = reinterpret_cast<const gpu::Chunk*>(table_[strips_slot]);
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("gpu resize: area, {} strips of {} threads", params_.grid.columns.value(),
                       params_.threads);
  }

  void run(ContextState& state, const ResizeJob& job) const override {
    const Batch source = job.images.front().route.input();
    const Batch target = job.images.front().route.output();
    const Recipe& recipe = job.images.front().recipe;
    if (halves_bytes(recipe, source, target) && rows_aligned(target, 4))
      return halve_on_gpu(state.queue(), halved_part(recipe, source), target);
    Params params = params_;
    params.source = source;
    params.target = target;
    params.readable = extent_of(source);
    // With alpha, a chunk must hold whole pixels.
    params.rows_are_congruent = rows_congruent(source, kSectorBytes) &&
                                (!params.alpha || rows_aligned(source, source.pixel_size()));
    choose_bands(state.queue().limits(), params);
    params.pixels_aligned = target.packed_rows() && rows_aligned(target, target.pixel_size());
    area::launch(state.queue(), params);
  }

 private:
  [[nodiscard]] int strip_bytes() const {
    return round_up(params_.strip_width * column_bytes_, kSectorBytes);
  }

  [[nodiscard]] std::vector<int> strip_columns(const FloatWeights& x, int channels) const {
    const std::ptrdiff_t width = params_.strip_width;
    const std::ptrdiff_t strip_words = strip_bytes() / 4;
    std::vector<int> words(static_cast<std::size_t>(params_.grid.columns.value() * strip_words));
    for (int output = 0; output < x.size(); ++output) {
      int* strip = words.data() + output / width * strip_words;
      const std::ptrdiff_t column = output % width;
      strip[2 * column] = x.window(output).first * channels;
      strip[2 * column + 1] = x.window(output).count * channels;
      for (int tap = 0; tap < x.max_taps; ++tap) {
        strip[(2 + tap) * width + column] = std::bit_cast<int>(x.taps(output)[tap]);
      }
    }
    return words;
  }

  [[nodiscard]] SharedLayout shared_for(int taps) const {
    SharedLayout shared{};
    shared.ring = round_up(taps * kTapBytes, 128);
    shared.sums = shared.ring + params_.threads / kWarpSize * kRingRows * kRingLineBytes;
    shared.columns = shared.sums + padded_offset(params_.threads * kChunkBytes);
    shared.bytes = shared.columns + strip_bytes();
    return shared;
  }

  void choose_strips(const FloatWeights& x, int chunks, int channels) {
    constexpr int kMaxColumnBytes = 16 << 10;
    params_.strip_width = strip_width_for(x, chunks, kMaxColumnBytes / column_bytes_, channels);
    const int busy =
        std::max(chunks_under(x, params_.strip_width, channels), params_.strip_width / 16);
    params_.threads = std::min(round_up(busy, kWarpSize), kMaxThreads);
    params_.grid.columns = Divisor(divide_up(x.size(), params_.strip_width));
  }

  // Chooses the shortest bands with which all blocks are resident at once, but no taller than
  // kMaxStagedTaps allows.
  void choose_bands(const gpu::Limits& limits, Params& params) const {
    const int height = params.target.height;
    const std::int64_t strips = params.target.count() * params.grid.columns.value();
    for (int& rows = params.band_height = 1;; ++rows) {
      params.shared = shared_for(rows * row_taps_);
      const int resident =
          limits.resident_blocks(params.shared.bytes, kResidentThreads / params.threads);
      if (rows >= std::min(kMaxStagedTaps / row_taps_, height) ||
          strips * divide_up(height, rows) <= std::int64_t{resident} * limits.multiprocessors)
        break;
    }
    params.grid.rows = Divisor(divide_up(height, params.band_height));
  }

  int column_bytes_;  // in shared memory, for each output of a strip
  int row_taps_;
  Params params_{};
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_area(gpu::Queue& queue, const Recipe& recipe,
                                             int channels) {
  return std::make_unique<AreaPlan>(queue, recipe, channels);
}

}  // namespace subtexel::detail
