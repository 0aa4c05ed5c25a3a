// Tiles for the floating-point kernel.
#include <algorithm>

#include "gpu/knob.hpp"
#include "separable/gpu/float_kernel.hpp"
#include "separable/plans.hpp"

namespace subtexel::detail {
namespace {

using namespace floating;
using gpu::Divisor;
using gpu::kChunkBytes;

// Source chunks under the widest tile of `width` outputs, at the worst alignment.
int chunks_under(const FloatWeights& x, int width, const Layout& layout) {
  int pixels = 0;
  for (int begin = 0; begin < x.size(); begin += width) {
    pixels = std::max(pixels, x.footprint(begin, std::min(begin + width, x.size())).count);
  }
  const std::int64_t bytes = std::int64_t{pixels} * layout.channels * size_of(layout.type);
  return static_cast<int>(divide_up(bytes + kChunkBytes - size_of(layout.type), kChunkBytes));
}

// The widest tile within `chunks`, or one output; then evened out over the row.
int tile_width_for(const FloatWeights& x, int chunks, int limit, const Layout& layout) {
  int fits = 1;
  for (int too_wide = std::min(limit, x.size()) + 1; too_wide - fits > 1;) {
    const int width = (fits + too_wide) / 2;
    (chunks_under(x, width, layout) <= chunks ? fits : too_wide) = width;
  }
  const int even = divide_up(x.size(), divide_up(x.size(), fits));
  return chunks_under(x, even, layout) <= chunks ? even : fits;
}

class FloatPlan final : public GpuResizePlan {
 public:
  FloatPlan(gpu::Queue& queue, const Recipe& recipe, const Layout& layout) : GpuResizePlan(queue) {
    const FloatWeights x = float_weights(recipe, recipe.x);
    const FloatWeights y = float_weights(recipe, recipe.y);
    const StagedAxis columns(table_, x);
    const StagedAxis rows(table_, y);
    table_.upload();
    params_.x = columns.in(table_);
    params_.y = rows.in(table_);
    params_.alpha = recipe.premultiply;
    params_.linear_light = recipe.linear_light;
    params_.long_windows = std::max(x.max_taps, y.max_taps) > kTapsPerBlock;
    choose_tiles(x, y.size(), layout);
  }

  [[nodiscard]] std::string_view kernel() const override { return "gpu_resize_float"; }

  void run(gpu::Queue& queue, const Batch& source, const Batch& target) const override {
    Params params = params_;
    params.source = source;
    params.target = target;
    params.readable = extent_of(source);
    // With alpha, a chunk must hold whole pixels.
    params.chunks_aligned = source.packed_rows() && rows_congruent(source, kChunkBytes) &&
                            (!params.alpha || rows_aligned(source, source.pixel_size()));
    params.pixels_aligned = target.packed_rows() && rows_aligned(target, target.pixel_size());
    floating::launch(queue, params);
  }

 private:
  void choose_tiles(const FloatWeights& x, int height, const Layout& layout) {
    const int elements = kChunkBytes / size_of(layout.type);
    // 8192 floats are 40 KB with their padding, which leaves room for 5 blocks on an H100.
    const int budget = knob("F_FLOATS", 8192) / elements;
    // Neighbouring tiles both filter the columns that they share, so tiles span several windows.
    const int wanted = std::clamp(4 * chunks_under(x, 1, layout), knob("F_CHUNKS", 64), budget);
    const int width = tile_width_for(x, wanted, kThreads, layout);
    const int chunks = std::min(chunks_under(x, width, layout), budget);
    const int max_pixels = params_.long_windows ? kThreads : 16 * kThreads;
    const int max_chunks = params_.long_windows ? kThreads : budget;
    const int rows = std::clamp(std::min(max_chunks / chunks, max_pixels / width), 1, height);
    params_.tile_width = Divisor(width);
    params_.tile_height = rows;
    params_.segment_chunks = Divisor(chunks);
    params_.shared_pitch = padded_offset(round_up(chunks * elements, 16));
    params_.grid = {Divisor(divide_up(x.size(), width)), Divisor(divide_up(height, rows))};
  }

  Params params_{};
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_float(gpu::Queue& queue, const Recipe& recipe,
                                              const Layout& layout) {
  return std::make_unique<FloatPlan>(queue, recipe, layout);
}

}  // namespace subtexel::detail
