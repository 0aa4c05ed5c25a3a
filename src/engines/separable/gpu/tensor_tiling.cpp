// Strips, bands and shared memory for the tensor-core kernel.
#include <algorithm>
#include <cmath>

#include "engines/separable/gpu/tensor_plan.hpp"
#include "gpu/tuning.hpp"

namespace subtexel::detail::tensor {
namespace {

using gpu::kChunkBytes;

constexpr int kMostResultGroups = 8;

// The bytes between the rows of a stage. A copied row needs one more chunk for its misalignment,
// and a decoded one needs whole stretches. An odd number of chunks avoids bank conflicts.
int stage_pitch(int span, int channels) {
  return (std::max(divide_up(span * channels, kChunkBytes) + 1,
                   divide_up(span, kStretch) * channels) |
          1) *
         kChunkBytes;
}

// An upper bound on the source rows under a band of this many groups.
int rows_under(const Reach& down, int groups) {
  return groups <= kMaxWarps ? down.spans[static_cast<std::size_t>(groups - 1)] : down.source;
}

SharedLayout shared_layout(const Reaches& reaches, const Tiling& tiling, int stage_rows) {
  // Steps are read whole, even past the end of the last row.
  const int overreach =
      std::max(kVariants[tiling.variant].steps_in_registers, 1) * kStepPixels * tiling.channels +
      kChunkBytes;
  const Reach& down = reaches.down;
  const int band_slabs = divide_up(rows_under(down, tiling.band_groups), kSlabRows);
  SharedLayout shared{};
  shared.stage_rows = std::min(stage_rows, band_slabs * kSlabRows);
  shared.stage_pitch = stage_pitch(reaches.across.spans[static_cast<std::size_t>(tiling.warps - 1)],
                                   tiling.channels);
  shared.stage_bytes = shared.stage_rows * shared.stage_pitch + overreach;
  const int stages = shared.stage_rows < band_slabs * kSlabRows ? 2 : 1;
  shared.rings = kStageOffset + stages * shared.stage_bytes;
  // A new stage is filtered only when the next group still lacks a row. So the ring must hold less
  // than one group's span, in whole quads of rows, and one stage.
  shared.ring_slabs = std::min(
      divide_up(round_down(down.spans[0] - 1, 4) + shared.stage_rows, kSlabRows), band_slabs);
  shared.ring_bytes = shared.ring_slabs * tiling.channels * kSlabBytes;
  shared.results = shared.rings + tiling.warps * shared.ring_bytes;
  // An odd number of chunks spreads a warp's results over the banks.
  shared.result_pitch = (tiling.warps * tiling.channels | 1) * kChunkBytes;
  const std::int64_t rows_from_stage =
      divide_up(std::int64_t{shared.stage_rows} * down.outputs, down.source);
  shared.result_rows =
      kGroup * static_cast<int>(std::min<std::int64_t>(
                   {divide_up(rows_from_stage, kGroup), tiling.band_groups, kMostResultGroups}));
  shared.result_bytes = shared.result_rows * shared.result_pitch + 2 * kChunkBytes;
  shared.bytes = shared.results + 2 * shared.result_bytes;
  return shared;
}

// A model of the kernel's time, in arbitrary units. It only serves to compare tilings.
double estimated_time(const gpu::Limits& limits, const Reaches& reaches, const Tiling& tiling,
                      std::int64_t items) {
  const gpu::TensorCosts& costs = gpu::tuning_for(limits).tensor;
  const Reach& down = reaches.down;
  const double rows =
      down.spans[0] + (tiling.band_groups - 1.0) * down.source * kGroup / down.outputs;
  const double slabs = std::ceil(std::min<double>(rows, down.source) / kSlabRows);
  const double of_a_warp =
      costs.start + costs.round * std::ceil(slabs * kSlabRows / tiling.shared.stage_rows) +
      tiling.channels * (slabs * reaches.across.steps() * costs.slab_step +
                         tiling.band_groups * (costs.group + down.steps() * costs.group_step));
  const int resident = limits.resident_blocks(
      tiling.shared.bytes,
      kVariants[tiling.variant].resident_warps(tiling.channels) / tiling.warps);
  const std::int64_t blocks =
      divide_up(items * tiling.strips * tiling.bands, limits.multiprocessors);
  constexpr int kSchedulers = 4;
  const int together = static_cast<int>(std::min<std::int64_t>(resident, blocks)) * tiling.warps;
  const double idle = static_cast<double>(round_up(together, kSchedulers)) / together - 1;
  const double warps = tiling.warps * (1 + costs.imbalance * idle);
  return of_a_warp * (static_cast<double>(divide_up(blocks, resident)) * costs.wave +
                      static_cast<double>(blocks) * (warps + costs.block));
}

}  // namespace

void Reach::include(const Reach& other) {
  outputs = std::max(outputs, other.outputs);
  source = std::max(source, other.source);
  for (std::size_t index = 0; index < spans.size(); ++index)
    spans[index] = std::max(spans[index], other.spans[index]);
}

bool fits(const gpu::Limits& limits, const Reaches& reaches, int channels) {
  if (std::max(reaches.across.outputs, reaches.down.outputs) > kLongestSide) return false;
  // The smallest block is one warp, with two stages of one slab each and a ring. Each of the three
  // may take a third of the shared memory that is left after kOtherBytes.
  constexpr int kOtherBytes = 16 << 10;  // an upper bound on all the rest
  const int third = (limits.shared_per_block - kOtherBytes) / (3 * kSlabRows * channels);
  return reaches.across.spans[0] + 3 * kChunkBytes <= third &&
         reaches.down.spans[0] + 2 * kSlabRows <= third;
}

int variant_for(const Reach& across, int limbs) {
  const auto suits = [&](const Variant& variant) {
    return variant.limbs >= limbs &&
           (variant.steps_in_registers == 0 || variant.steps_in_registers >= across.steps());
  };
  return static_cast<int>(std::ranges::find_if(kVariants, suits) - kVariants);
}

Tiling tiling_for(const gpu::Limits& limits, const Reaches& reaches, int variant, int channels,
                  std::int64_t items) {
  const int tiles = divide_up(reaches.across.outputs, kGroup);
  const int groups = divide_up(reaches.down.outputs, kGroup);
  Tiling best{variant, channels};
  double least_time = HUGE_VAL;
  for (const int widest : {8, 6, 4, 2, 1}) {
    if (2 * widest > kVariants[variant].resident_warps(channels) || (widest == 1 && best.warps > 0))
      continue;
    for (const int tallest : {1, 2, 3, 4, 6, 8, kMaxBandGroups}) {
      Tiling tiling{variant, channels};
      tiling.strips = divide_up(tiles, widest);
      tiling.warps = divide_up(tiles, tiling.strips);
      tiling.bands = divide_up(groups, tallest);
      tiling.band_groups = divide_up(groups, tiling.bands);
      for (const int stage_rows : {16, 32, 48, 64, 96}) {
        tiling.shared = shared_layout(reaches, tiling, stage_rows);
        if (tiling.shared.bytes > limits.shared_per_block) break;
        const double time = estimated_time(limits, reaches, tiling, items);
        if (time >= least_time) continue;
        least_time = time;
        best = tiling;
      }
    }
  }
  return best;
}

}  // namespace subtexel::detail::tensor
