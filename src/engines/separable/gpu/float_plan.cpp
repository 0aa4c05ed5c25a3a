// Strips and bands for the floating-point kernel.
#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "engines/separable/gpu/float_kernel.hpp"
#include "engines/separable/plans.hpp"

namespace subtexel::detail {
namespace {

using namespace floating;
using gpu::Divisor;
using gpu::kChunkBytes;
using gpu::kSectorBytes;
using gpu::kWarpSize;

// Source chunks under the widest strip of `width` outputs, at the worst alignment.
int chunks_under(const FloatWeights& x, int width, const Layout& layout) {
  int pixels = 0;
  for (int begin = 0; begin < x.size(); begin += width) {
    pixels = std::max(pixels, x.footprint(begin, std::min(begin + width, x.size())).count);
  }
  const std::int64_t bytes = std::int64_t{pixels} * layout.channels * size_of(layout.type);
  return static_cast<int>(divide_up(bytes + kSectorBytes - size_of(layout.type), kChunkBytes));
}

// The widest strip within `chunks`, or one output; then evened out over the row.
int strip_width_for(const FloatWeights& x, int chunks, int limit, const Layout& layout) {
  int fits = 1;
  for (int too_wide = std::min(limit, x.size()) + 1; too_wide - fits > 1;) {
    const int width = (fits + too_wide) / 2;
    (chunks_under(x, width, layout) <= chunks ? fits : too_wide) = width;
  }
  const int even = divide_up(x.size(), divide_up(x.size(), fits));
  return chunks_under(x, even, layout) <= chunks ? even : fits;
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

class FloatPlan final : public GpuResizePlan {
 public:
  FloatPlan(gpu::Queue& queue, const Recipe& recipe, const Layout& layout) : GpuResizePlan(queue) {
    const FloatWeights x = float_weights(recipe, recipe.x);
    const FloatWeights y = float_weights(recipe, recipe.y);
    params_.alpha = recipe.premultiply;
    params_.linear_light = recipe.linear_light;
    params_.long_windows = std::max(x.max_taps, y.max_taps) > kTapsPerBlock;
    column_bytes_ = params_.long_windows ? 0 : (2 + x.max_taps) * 4;
    choose_strips(x, layout);
    choose_bands(queue.limits(), divide_up(x.size(), params_.strip_width), y, layout);

    const TapList rows(y);
    const StagedAxis columns(table_, x);
    const auto taps_slot = table_.add(rows.taps);
    const auto first_taps_slot = table_.add(rows.firsts);
    const auto strips_slot = table_.add(strip_columns(x, layout.channels));
    table_.upload();
    params_.x = columns.in(table_);
    params_.taps = table_[taps_slot];
    params_.first_taps = table_[first_taps_slot];
    params_.strip_columns = reinterpret_cast<const gpu::Chunk*>(table_[strips_slot]);
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("gpu resize: floating point, {} strips by {} bands, {} threads",
                       params_.grid.columns.value(), params_.grid.rows.value(), params_.threads);
  }

  void run(ContextState& state, const ResizeJob& job) const override {
    const Batch source = job.images.front().route.input();
    const Batch target = job.images.front().route.output();
    Params params = params_;
    params.source = source;
    params.target = target;
    params.readable = extent_of(source);
    params.access = access_for(source);
    params.pixels_aligned = target.packed_rows() && rows_aligned(target, target.pixel_size());
    floating::launch(state.queue(), params);
  }

 private:
  [[nodiscard]] RowAccess access_for(const Batch& source) const {
    if (!source.packed_rows()) return RowAccess::gathered;
    // With alpha, a chunk must hold whole pixels.
    const bool whole_pixels = !params_.alpha || rows_aligned(source, source.pixel_size());
    return whole_pixels && rows_congruent(source, kSectorBytes) ? RowAccess::aligned
                                                                : RowAccess::shifted;
  }

  [[nodiscard]] std::vector<int> strip_columns(const FloatWeights& x, int channels) const {
    if (params_.long_windows) return {};
    const std::ptrdiff_t width = params_.strip_width;
    const std::ptrdiff_t strip_words = (params_.shared.bytes - params_.shared.columns) / 4;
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

  void lay_out_shared(int taps, Type type) {
    SharedLayout& shared = params_.shared;
    shared.taps = params_.linear_light ? kLightTableBytes : 0;
    shared.ring = round_up(shared.taps + std::min(taps, kMaxStagedTaps) * kTapBytes, 128);
    shared.sums = shared.ring + params_.threads / kWarpSize * kRingRows * kRingLineBytes;
    shared.columns = shared.sums + padded_offset(params_.threads * kChunkBytes / size_of(type));
    shared.bytes = shared.columns + round_up(params_.strip_width * column_bytes_, kSectorBytes);
  }

  void choose_strips(const FloatWeights& x, const Layout& layout) {
    constexpr int kMaxColumnBytes = 16 << 10;
    constexpr int kLeastChunks = 192;  // 1 to 3% faster than 128 or 256 on an H100
    // Neighbouring strips both filter the columns that they share, so strips span several windows.
    const int wanted = std::clamp(4 * chunks_under(x, 1, layout), kLeastChunks, kMaxThreads);
    const int max_width = params_.long_windows ? wanted : kMaxColumnBytes / column_bytes_;
    params_.strip_width = strip_width_for(x, wanted, max_width, layout);
    const int chunks = chunks_under(x, params_.strip_width, layout);
    const int busy =
        std::max(chunks, params_.long_windows ? params_.strip_width : params_.strip_width / 16);
    params_.threads = std::min(round_up(busy, kWarpSize), kMaxThreads);
  }

  // As many bands as fill the GPU once, if their taps can be staged.
  void choose_bands(const gpu::Limits& limits, int strips, const FloatWeights& y,
                    const Layout& layout) {
    const int tallest = params_.long_windows ? 1 : kMaxStagedTaps / y.max_taps;
    for (int& rows = params_.band_height = 1;; ++rows) {
      lay_out_shared(rows * y.max_taps, layout.type);
      const int resident =
          limits.resident_blocks(params_.shared.bytes, kResidentThreads / params_.threads);
      const std::int64_t blocks = layout.items * strips * divide_up(y.size(), rows);
      if (rows >= std::min(tallest, y.size()) ||
          blocks <= std::int64_t{resident} * limits.multiprocessors)
        break;
    }
    params_.grid = {Divisor(strips), Divisor(divide_up(y.size(), params_.band_height))};
  }

  int column_bytes_;  // in shared memory, for each output of a strip
  Params params_{};
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_float(gpu::Queue& queue, const Recipe& recipe,
                                              const Layout& layout) {
  return std::make_unique<FloatPlan>(queue, recipe, layout);
}

}  // namespace subtexel::detail
