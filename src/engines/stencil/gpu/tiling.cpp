#include "engines/stencil/gpu/tiling.hpp"

#include "gpu/tuning.hpp"

namespace subtexel::detail::stencil {

using gpu::kChunkBytes;

TileLayout lay_out_tiles(const gpu::Limits& limits, const StencilJob& job, int elements,
                         int row_gap) {
  const int before = job.size.width / 2 * job.source.pixel_size();
  const int after = (job.size.width - 1) / 2 * job.source.pixel_size();
  const int lead = round_up(before, kChunkBytes);
  const int pitch = lead + round_up(elements * job.source.element_size + after, kChunkBytes);
  const int target_bytes = elements * job.target.element_size;
  return {.job = job,
          .grid = {gpu::Divisor(divide_up(job.row_elements(), elements)),
                   gpu::Divisor(divide_up(job.target.height, kTileRows))},
          .elements = elements,
          .lead = lead,
          .first_tap = lead - before,
          .source_pitch = pitch,
          .source_chunks = gpu::Divisor(pitch / kChunkBytes),
          .source_aligned = rows_aligned(job.source, kChunkBytes),
          .target_offset = 0,
          .target_pitch = target_bytes + row_gap,
          .target_chunks = gpu::Divisor(target_bytes / kChunkBytes),
          .target_aligned = rows_aligned(job.target, kChunkBytes),
          .early_blocks = limits.multiprocessors * gpu::tuning_for(limits).early_blocks};
}

bool fits_in_shared(const gpu::Limits& limits, std::int64_t bytes) {
  constexpr int kMostBytes = 112 << 10;
  return bytes <= std::min(limits.shared_per_block, kMostBytes);
}

ColumnLaunch column_launch_for(const gpu::Limits& limits, const StencilJob& job) {
  const int usual = kColumnThreads * (job.source.element_size == 1 ? 2 : 1);
  TileLayout tiles =
      lay_out_tiles(limits, job, std::min(usual, round_up(job.row_elements(), gpu::kWarpSize)), 0);
  if (!fits_in_shared(limits, tiles.source_bytes() + tiles.target_bytes()))
    return {tiles, {}, false};
  tiles.target_offset = static_cast<int>(tiles.source_bytes());
  return {tiles,
          {tiles.blocks(), std::min(tiles.elements, kColumnThreads),
           tiles.target_offset + tiles.target_bytes()},
          true};
}

TwoPassLaunch two_pass_launch_for(const gpu::Limits& limits, const StencilJob& job,
                                  int value_size) {
  const int channels = job.source.channels;
  const int halo = (job.size.width - 1) * channels;
  const int usual_columns = job.source.element_size == 4 || value_size == 8 ? 160 : 288;
  const int granule = kStretch * channels;
  const int elements = std::min(round_down(std::max(usual_columns - halo, halo + granule), granule),
                                round_up(job.row_elements(), granule));
  // With an odd number of words between rows, the lanes of the second pass store to all banks.
  const TileLayout tiles = lay_out_tiles(limits, job, elements, sizeof(std::uint32_t));
  const std::int64_t ends = std::max<std::int64_t>(tiles.source_bytes(), tiles.target_bytes());
  // Pads each channel's columns so that any 8 neighbouring elements have column indices that differ
  // modulo 8. The first pass then stores its chunks without bank conflicts.
  const int columns = round_up((elements + halo) / channels, 8) + divide_up(8, channels) % 8;
  const std::int64_t bytes = ends + std::int64_t{columns} * channels * column_pitch(value_size);
  if (!fits_in_shared(limits, bytes)) return {{tiles, {}, 0, 0}, {}, false};
  const int threads = std::min(round_up(elements + halo, gpu::kWarpSize), kMostTwoPassThreads);
  return {{tiles, gpu::Divisor(channels), static_cast<int>(ends), columns},
          {tiles.blocks(), threads, static_cast<int>(bytes)},
          true};
}

}  // namespace subtexel::detail::stencil
