// The choice of a gather kernel, and its tiles. These are too cheap to be worth caching.
#include "gather/gpu/plan.hpp"

#include <cmath>
#include <utility>

#include "gather/engine.hpp"
#include "gather/gpu/texture.hpp"

namespace subtexel::detail {
namespace gather {
namespace {

int knob(const char* name, int usual) {
  const char* text = getenv(name);
  return text ? atoi(text) : usual;
}

bool has_aligned_pixels(const Batch& batch) {
  return batch.packed_rows() && (batch.channels == 3 || rows_aligned(batch, batch.pixel_size()));
}

// A patch that is 2^n lanes wide touches about 2^n |dy/dx| + 2^(5 - n) |dy/dy| rows of the source.
int lanes_across_log2(const GatherJob& job) {
  if (job.coordinates.points != nullptr) return 5;
  const double* m = job.coordinates.matrices[0].m;
  const double slope = std::abs(m[3] / m[4]);
  return slope < 0.1 ? 5 : (slope < 0.4 ? 4 : 3);
}

Tiling tiling_for(const GatherJob& job) {
  constexpr int kWarpsLog2 = 3;
  Tiling tiling{};
  if (job.target.height < 8) {
    constexpr int kWarpPixels = gpu::kWarpSize * kPixelsPerThread;
    tiling = {
        {}, {kWarpPixels << kWarpsLog2, 1}, 5, kWarpsLog2, {kWarpPixels, 0}, {gpu::kWarpSize, 0}};
  } else {
    const int lanes = knob("LANES", lanes_across_log2(job));
    const int warps = std::min(kWarpsLog2, knob("TILE", 6) - lanes);
    const Offset patch{1 << lanes, gpu::kWarpSize >> lanes};
    const Offset step{patch.x, patch.y * kPixelsPerThread};
    tiling = {{},          {step.x << warps, step.y << (kWarpsLog2 - warps)}, lanes, warps, step,
              {0, patch.y}};
  }
  tiling.grid = {gpu::Divisor(divide_up(job.target.width, tiling.tile.x)),
                 gpu::Divisor(divide_up(job.target.height, tiling.tile.y))};
  return tiling;
}

}  // namespace

std::optional<DirectParams> plan_direct(const GatherJob& job) {
  const SampleSource& source = job.source;
  // Words of 8-bit RGB reach up to a pixel past their taps.
  const bool rgb8 = source.type == Type::uint8 && source.channels == 3;
  const int margin = rgb8 ? 1 : 0;
  const Offset span{source.width - source.taps + 1 - 2 * margin, source.height - source.taps + 1};
  if (source.taps > 4 || source.premultiply || job.max_reach > 0 || span.x < 1 || span.y < 1 ||
      !std::in_range<int>(source.strides.row) || !has_aligned_pixels(job.images) ||
      !has_aligned_pixels(job.target)) {
    return std::nullopt;
  }
  const Tiling tiling = tiling_for(job);
  const Point step{static_cast<double>(tiling.pixel_step.x),
                   static_cast<double>(tiling.pixel_step.y)};
  const Batch& target = job.target;
  const Strides& grid = job.coordinates.strides;
  return DirectParams{
      .job = job,
      .tiling = tiling,
      .pixel_step = step,
      .margin = margin,
      .span = span,
      .source_pitch = static_cast<int>(source.strides.row),
      .target_step =
          tiling.pixel_step.x * target.pixel_stride + tiling.pixel_step.y * target.row_stride,
      .points_step = tiling.pixel_step.x * grid.pixel + tiling.pixel_step.y * grid.row,
      .words_of_rgb = rgb8 && rows_aligned(target, 4),
      .texture = 0};
}

}  // namespace gather

std::string_view gather_on_gpu(ContextState& state, const GatherJob& job, Fetch fetch) {
  using namespace gather;
  const std::optional<DirectParams> direct = plan_direct(job);
  if (!direct) {
    launch_general(state.queue(), job);
    return "gpu_gather_general";
  }
  if (gather_through_textures(state, *direct, fetch)) return "gpu_gather_texture";
  launch_direct(state.queue(), *direct);
  return "gpu_gather_direct";
}

}  // namespace subtexel::detail
