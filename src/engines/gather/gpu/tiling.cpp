// Plans the direct gather kernels: the tile's shape, and the layout of shared memory. Planning is
// too cheap to be worth caching.
#include "engines/gather/gpu/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gpu/tuning.hpp"

namespace subtexel::detail::gather {
namespace {

bool has_aligned_pixels(const Batch& batch) {
  return batch.packed_rows() && (batch.channels == 3 || rows_aligned(batch, batch.pixel_size()));
}

// A patch that is 2^n lanes wide touches about 2^n |dy/dx| + 2^(5 - n) |dy/dy| rows of the source.
int lanes_across_log2(const GatherJob& job) {
  if (job.coordinates.points != nullptr) return 5;
  const double* m = job.coordinates.matrices.first.m;
  const double slope = std::abs(m[3] / m[4]);
  // A staged tile stores pixels of a word or more directly from its lanes, so it needs a wide patch
  // for those stores to coalesce.
  const bool stores_words =
      job.images.pixel_size() >= 4 && job.fetch != Fetch::texture && !job.source.texture_weights;
  if (job.coordinates.matrices.entries != nullptr) return stores_words ? 4 : 3;
  return slope < 0.1 ? 5 : (slope < 0.4 || stores_words ? 4 : 3);
}

constexpr int kLeastTileHeight = 8;

Tiling tiling_for(const GatherJob& job, int pixels_per_thread) {
  constexpr int kWarpsLog2 = 3;
  Tiling tiling{};
  if (job.target.height < kLeastTileHeight) {
    const int pixels = gpu::kWarpSize * pixels_per_thread;
    tiling = {{}, {pixels << kWarpsLog2, 1}, 5, kWarpsLog2, {pixels, 0}, {gpu::kWarpSize, 0}, 0};
  } else {
    const int lanes = lanes_across_log2(job);
    const int warps = std::countr_zero(unsigned{kTileWidth}) - lanes;
    const Offset patch{1 << lanes, gpu::kWarpSize >> lanes};
    const Offset step{patch.x, patch.y * pixels_per_thread};
    const Offset tile{kTileWidth, kThreads * pixels_per_thread / kTileWidth};
    tiling = {{}, tile, lanes, warps, step, {0, patch.y}, 0};
  }
  tiling.pixels_per_thread = pixels_per_thread;
  tiling.grid = {gpu::Divisor(divide_up(job.target.width, tiling.tile.x)),
                 gpu::Divisor(divide_up(job.target.height, tiling.tile.y))};
  return tiling;
}

/// How far the source's points move, along each of its axes, for one pixel of the target.
struct Steps {
  Point across;
  Point down;
};

// The steps at the centre of the target. Empty if a tile's corners might not bound its points: the
// homogeneous divisor must keep its sign and most of its precision over all tiles, and all points
// must be well within kNear.
std::optional<Steps> steps_of(const Homography& h, const Batch& target) {
  const Point last{round_up(target.width, kTileWidth) - 1.0,
                   round_up(target.height, kTileWidth) - 1.0};
  const auto largest = [&](const double* row) {
    return std::abs(row[0]) * last.x + std::abs(row[1]) * last.y + std::abs(row[2]);
  };
  const double sign = std::copysign(1.0, h.m[8]);
  const double divisor =
      sign * h.m[8] + std::min(sign * h.m[6], 0.0) * last.x + std::min(sign * h.m[7], 0.0) * last.y;
  if (divisor < largest(h.m + 6) * 0x1p-16 ||
      std::max(largest(h.m), largest(h.m + 3)) >= divisor * kNear / 2) {
    return std::nullopt;
  }
  const Point middle{last.x / 2, last.y / 2};
  const double scale = 1 / (h.m[6] * middle.x + h.m[7] * middle.y + h.m[8]);
  const auto slope = [&](const double* row, int axis) {
    const double point = (row[0] * middle.x + row[1] * middle.y + row[2]) * scale;
    return std::abs((row[axis] - point * h.m[6 + axis]) * scale);
  };
  return Steps{{slope(h.m, 0), slope(h.m + 3, 0)}, {slope(h.m, 1), slope(h.m + 3, 1)}};
}

// The greatest steps among the job's images. Empty if no tile can be staged.
std::optional<Steps> greatest_steps(const GatherJob& job) {
  const Coordinates& from = job.coordinates;
  if (job.target.type != job.source.type || job.target.height < kLeastTileHeight ||
      from.kind == Coordinates::Kind::general) {
    return std::nullopt;
  }
  // A map's steps are unknown on the host, so this guesses a scale of 1 with a little rotation.
  if (from.kind == Coordinates::Kind::pairs) {
    if (!std::in_range<int>(from.strides.row)) return std::nullopt;
    return Steps{{1, 0.2}, {0.2, 1}};
  }
  Steps most{};
  for (int item = 0; item < (from.matrices.entries != nullptr ? job.images.images : 1); ++item) {
    const std::optional<Steps> steps = steps_of(from.matrices[item], job.target);
    if (!steps) return std::nullopt;
    const auto greatest = [](Point a, Point b) {
      return Point{std::max(a.x, b.x), std::max(a.y, b.y)};
    };
    most = {greatest(most.across, steps->across), greatest(most.down, steps->down)};
  }
  return most;
}

std::int64_t stage_bytes_for(const GatherJob& job, Offset tile, const Steps& steps, double growth) {
  const auto side = [&](double across, double down) {
    constexpr double kLongest = 1 << 16;
    return static_cast<int>(std::min((across * tile.x + down * tile.y) * growth, kLongest)) +
           job.source.taps + 3;
  };
  const int pitch = stage_pitch(side(steps.across.x, steps.down.x) * job.images.pixel_size(),
                                static_cast<int>(job.source.strides.row));
  return stage_bytes(pitch, side(steps.across.y, steps.down.y));
}

// Chooses the tile's height, and lays out shared memory. Tall tiles reuse more of their source. But
// a small target needs short ones to fill the GPU, and a transform that shrinks needs short ones
// for their source boxes to fit. If no height fits, no tile is staged.
void choose_tiles(const gpu::Limits& limits, DirectParams& params) {
  constexpr int kResidentBlocks = 4;
  const GatherJob& job = params.job;
  const bool has_pairs = job.coordinates.kind == Coordinates::Kind::pairs;
  const std::int64_t slots = std::int64_t{kResidentBlocks} * limits.multiprocessors;
  params.early_blocks = limits.multiprocessors * gpu::tuning_for(limits).early_blocks;
  params.blocks_ahead = limits.multiprocessors * gpu::tuning_for(limits).remap_blocks_ahead;
  int pixels = kMostPixelsPerThread;
  while (pixels > kLeastPixelsPerThread &&
         tiling_for(job, pixels).grid.blocks(job.target.count()) < 3 * slots / 4)
    pixels /= 2;
  params.tiling = tiling_for(job, pixels);
  const std::optional<Steps> steps = greatest_steps(job);
  const int room = std::max(limits.shared_for_each_of(kResidentBlocks), 32 << 10);
  for (; steps && pixels >= kLeastPixelsPerThread; pixels /= 2) {
    const Tiling tiling = tiling_for(job, pixels);
    const int pixel_bytes = job.images.pixel_size();
    const int pitch = has_pairs ? kPairsPitch : kTileWidth * pixel_bytes + gpu::kSectorBytes;
    const int rows_bytes = has_pairs || results_meet(pixel_bytes) ? tiling.tile.y * pitch : 0;
    const int most = round_down(room - rows_bytes, gpu::kChunkBytes);
    if (stage_bytes_for(job, tiling.tile, *steps, 1) > most) continue;
    // Away from the centre, a perspective or a map may shrink more.
    const double growth = job.coordinates.kind == Coordinates::Kind::affine ? 1 : 1.4;
    params.tiling = tiling;
    params.stage_bytes = static_cast<int>(std::min<std::int64_t>(
        round_up(stage_bytes_for(job, tiling.tile, *steps, growth), gpu::kChunkBytes), most));
    params.pairs_offset = params.stage_bytes;
    params.results_offset =
        params.stage_bytes + (has_pairs ? (kPairsPitch - kTileWidth * pixel_bytes) / 2 : 0);
    params.result_pitch = pitch;
    params.result_chunks = gpu::Divisor(kTileWidth * pixel_bytes / gpu::kChunkBytes);
    params.shared_bytes = params.stage_bytes + rows_bytes;
    return;
  }
}

bool holds_fill(const SampleSource& source) {
  return with_element(source.type, [&](auto element) {
    return std::ranges::all_of(source.fill, [](float value) {
      return to_float(from_float<decltype(element)>(value)) == value;
    });
  });
}

// Whether interpolating between taps that are all the fill gives exactly the fill. The definition
// returns the fill itself there, but a staged tile blends it, which may round a float.
bool blends_to_fill(const SampleSource& source) {
  return source.border != Border::constant || source.taps == 1 ||
         traits_of(source.type).is_integer ||
         std::ranges::all_of(source.fill, [](float value) { return bits_of(value) == 0; });
}

}  // namespace

std::optional<DirectParams> plan_direct(const gpu::Limits& limits, const GatherJob& job) {
  const SampleSource& source = job.source;
  // 8-bit RGB is loaded as aligned words, which reach up to one pixel beyond the taps on each side.
  const bool rgb8 = source.type == Type::uint8 && source.channels == 3;
  const int margin = rgb8 ? 1 : 0;
  const Offset span{source.width - source.taps + 1 - 2 * margin, source.height - source.taps + 1};
  const bool has_kernel = with_element<TypeSet::filter>(source.type, [&](auto element) {
    return has_direct_kernel<decltype(element)>(source.channels, source.taps);
  });
  if (!has_kernel || source.premultiply || job.max_reach > 0 || span.x < 1 || span.y < 1 ||
      !std::in_range<int>(source.strides.row) || !has_aligned_pixels(job.images) ||
      !has_aligned_pixels(job.target)) {
    return std::nullopt;
  }
  DirectParams params{.job = job,
                      .margin = margin,
                      .span = span,
                      .source_pitch = static_cast<int>(source.strides.row),
                      .readable = extent_of(job.images),
                      .words_of_rgb = rgb8 && rows_aligned(job.target, 4),
                      .fill_is_element = source.border != Border::constant || holds_fill(source)};
  params.stages_borders = params.fill_is_element && blends_to_fill(source);
  choose_tiles(limits, params);
  const Offset step = params.tiling.pixel_step;
  const Strides& grid = job.coordinates.strides;
  params.pixel_step = {static_cast<double>(step.x), static_cast<double>(step.y)};
  params.target_step = step.x * job.target.pixel_stride + step.y * job.target.row_stride;
  params.points_pitch = static_cast<int>(grid.row);
  params.points_step = step.x * grid.pixel + step.y * grid.row;
  return params;
}

}  // namespace subtexel::detail::gather
