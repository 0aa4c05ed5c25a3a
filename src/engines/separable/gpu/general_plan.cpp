#include "engines/separable/gpu/general_plan.hpp"

#include <bit>
#include <utility>

#include <fmt/core.h>

#include "engines/separable/filters.hpp"
#include "engines/separable/plans.hpp"

namespace subtexel::detail {
namespace general {
namespace {

FixedWeights table_of(const std::vector<int>& pixels) {
  FixedWeights table{{}, 1, std::vector(pixels.size(), std::bit_cast<std::int32_t>(1.0F))};
  for (const int pixel : pixels) table.windows.push_back({pixel, 1});
  return table;
}

FixedWeights table_of(const std::vector<TapPair>& pairs) {
  FixedWeights table{{}, 2, {}};
  for (const TapPair& pair : pairs) {
    table.windows.push_back({pair.index[0], pair.index[1] - pair.index[0] + 1});
    table.values.insert(table.values.end(), {pair.weight[0], pair.weight[1]});
  }
  return table;
}

FixedWeights table_of(FloatWeights floats) {
  FixedWeights table{std::move(floats.windows), floats.max_taps, {}};
  for (const float weight : floats.values) table.values.push_back(std::bit_cast<int>(weight));
  return table;
}

FixedWeights weights_for(const Recipe& recipe, const Axis& axis) {
  switch (recipe.method) {
    case Method::nearest: return table_of(nearest_indices(recipe, axis));
    case Method::fixed_point: return fixed_weights(recipe, axis);
    case Method::opencv_linear: return table_of(opencv_tap_pairs(recipe, axis));
    case Method::floating_point: return table_of(float_weights(recipe, axis));
  }
  ruled_out();
}

}  // namespace

AxisPlace stage_axis(PackedArrays& table, const Recipe& recipe, const Axis& axis) {
  const FixedWeights weights = weights_for(recipe, axis);
  return {static_cast<std::int64_t>(table.add(weights.windows).offset),
          static_cast<std::int64_t>(table.add(by_tap(weights)).offset), weights.size(),
          weights.precision};
}

SourceKind source_kind_of(const Route& route, const Load& load) {
  const CodedBatch& source = route.source;
  const bool swaps = load.conversion.swap;
  if (source.coding == Coding::yuv && load.channels == 3 && !route.is_transposed &&
      std::in_range<unsigned>(source.main.pixel_stride | source.chroma[0].sample_stride |
                              source.chroma[1].sample_stride)) {
    return SourceKind::yuv;
  }
  // Picked channels are evenly spaced.
  if (!load.only_picks(source) || (load.channels == 4 && swaps)) return SourceKind::converted;
  const bool is_rgb = source.main.channels == 3 && !swaps;
  return is_rgb && route.input().packed_rows() ? SourceKind::packed_rgb : SourceKind::picked;
}

void choose_tiles(const Recipe& recipe, Shape size, Params& params) {
  int width = gpu::kWarpSize;
  int height = kThreads / width;
  if (recipe.method == Method::fixed_point) {
    // Long windows get narrow tiles, so that a small output still has many blocks. Where windows
    // leave rows out, a tile of one row filters none in vain.
    const auto taps = [&](const Axis& axis) {
      const double stretch = recipe.antialias ? std::max(axis.ratio(), 1.0) : 1;
      return 2 * shape_of(recipe.filter).support * stretch;
    };
    const bool skips_rows = recipe.y.ratio() > taps(recipe.y);
    const int widest = skips_rows ? kThreads / 2 : (taps(recipe.x) > 64 ? 4 : gpu::kWarpSize);
    width = std::min(widest, static_cast<int>(std::bit_ceil(unsigned(size.width))));
    height = skips_rows ? 1 : kThreads / width;
  }
  params.tile_width = gpu::Divisor(width);
  params.tile_height = height;
  params.grid = {gpu::Divisor(divide_up(size.width, width)),
                 gpu::Divisor(divide_up(size.height, height))};
}

void launch_method(gpu::Queue& queue, Method method, const Params& params) {
  switch (method) {
    case Method::fixed_point: return launch_fixed(queue, params);
    case Method::opencv_linear: return launch_opencv_linear(queue, params);
    case Method::nearest:
    case Method::floating_point: return launch_float(queue, params);
  }
}

namespace {

class GeneralPlan final : public GpuResizePlan {
 public:
  GeneralPlan(gpu::Queue& queue, const Recipe& recipe)
      : GpuResizePlan(queue), method_(recipe.method) {
    params_.images.first.x = stage_axis(table_, recipe, recipe.x);
    params_.images.first.y = stage_axis(table_, recipe, recipe.y);
    table_.upload();
    params_.tables = table_.data();
    params_.premultiply = recipe.premultiply;
    choose_tiles(recipe, {recipe.x.size, recipe.y.size}, params_);
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("gpu resize: general, tiles of {} by {}", params_.tile_width.value(),
                       params_.tile_height);
  }

  void run(ContextState& state, const ResizeJob& job) const override {
    const Route& route = job.images.front().route;
    Params params = params_;
    params.images.first.route = route;
    params.load = job.load;
    params.store = job.store;
    params.source_kind = source_kind_of(route, job.load);
    params.items = route.target.count();
    launch_method(state.queue(), method_, params);
  }

 private:
  Method method_;
  Params params_{};
};

}  // namespace
}  // namespace general

std::unique_ptr<GpuResizePlan> plan_gpu_general(gpu::Queue& queue, const Recipe& recipe) {
  return std::make_unique<general::GeneralPlan>(queue, recipe);
}

}  // namespace subtexel::detail
