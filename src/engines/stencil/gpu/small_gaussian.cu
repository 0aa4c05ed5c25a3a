// Gaussians of 3, 5 or 7 taps on one float32 channel, without shared memory or barriers. A warp
// owns a tile of kRows rows. Each lane filters four columns vertically in its registers, and gets
// the horizontal taps beside them from the neighbouring lanes by shuffles. Lanes 0 and 31 only
// supply such taps, and write nothing.
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/gpu/small_gaussian.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

// A block's warps are stacked vertically, so that the source rows that they share hit in L1.
constexpr int kWarps = 4;
constexpr int kRows = 8;
constexpr int kColumns = 4 * (kWarpSize - 2);

template <int Taps>
struct SmallGaussian {
  static constexpr int kMaxThreads = kWarps * kWarpSize;
  static constexpr int kMinBlocks = 6;
  static constexpr int kReach = Taps / 2;
  using Four = Vector<float, 4>;
  struct Loose {
    float at[4];  // aligned only to floats
  };
  struct Params {
    StencilJob job;
    TileGrid grid;
    bool aligned;
    float across[Taps];
    float down[Taps];
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile tile = params.grid.tile();
    const Tile at{tile.column * kColumns + 4 * (lane_index() - 1),
                  (tile.row * kWarps + warp_index()) * kRows, tile.item};
    const Batch& target = params.job.target;
    if (at.row >= target.height) return;
    Four rows[kRows + Taps - 1];
    load_rows(params, at, rows);
    const bool writes = lane_index() > 0 && lane_index() < kWarpSize - 1;
    const bool whole = params.aligned && at.column + 4 <= target.width;
    std::uint8_t* line = address_of(target, at);
    SUBTEXEL_UNROLL
    for (int y = 0; y < kRows; ++y, line += target.row_stride) {
      const Four blurred = blur_row(params, rows + y);
      if (!writes || at.row + y >= target.height) continue;
      if (whole) store(line, blurred);
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (!whole && at.column + i < target.width) store(line + 4 * i, blurred.at[i]);
      }
    }
  }

  template <int Count>
  static SUBTEXEL_DEVICE void load_rows(const Params& params, const Tile& at, Four (&rows)[Count]) {
    const StencilJob& job = params.job;
    const Batch& source = job.source;
    const bool inside = at.column >= 0 && at.column + 4 <= source.width && at.row >= kReach &&
                        at.row - kReach + Count <= source.height;
    if (inside) {
      const std::uint8_t* line = address_of(source, {at.column, at.row - kReach, at.item});
      const auto load_all = [&](auto four) {
        SUBTEXEL_UNROLL
        for (int y = 0; y < Count; ++y, line += source.row_stride)
          rows[y] = reinterpret<Four>(load<decltype(four)>(line));
      };
      return params.aligned ? load_all(Four{}) : load_all(Loose{});
    }
    int columns[4];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) columns[i] = column_at(job, at.column + i, kReach);
    SUBTEXEL_UNROLL
    for (int y = 0; y < Count; ++y) {
      const int row = row_at(job, at.row, y);
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) {
        rows[y].at[i] = (row | columns[i]) < 0
                            ? job.fill_of<float>(0)
                            : load<float>(address_of(source, {columns[i], row, at.item}));
      }
    }
  }

  static SUBTEXEL_DEVICE Four blur_row(const Params& params, const Four* rows) {
    float line[4 + 2 * kReach];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i)
      line[kReach + i] = centred_sum(params.down, [&](int tap) { return rows[tap].at[i]; });
    SUBTEXEL_UNROLL
    for (int i = 0; i < kReach; ++i) {
      line[i] = float_with_bits(from_lane(bits_of(line[4 + i]), lane_index() - 1));
      line[kReach + 4 + i] = float_with_bits(from_next_lane(bits_of(line[kReach + i])));
    }
    Four blurred;
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i)
      blurred.at[i] = centred_sum(params.across, [&](int tap) { return line[i + tap]; });
    return blurred;
  }

  template <class Read>
  static SUBTEXEL_DEVICE float centred_sum(const float (&weights)[Taps], const Read& read) {
    const float base = base_for(read(kReach));
    float sum = 0;
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap) sum = fmaf(weights[tap], read(tap) - base, sum);
    return sum + base;
  }
};

}  // namespace
}  // namespace stencil

bool blur_in_registers_on_gpu(ContextState& state, const StencilJob& job,
                              const SeparableWeights& weights) {
  using namespace stencil;
  const int side = job.size.width;
  if (!weights.centred || job.source.type != Type::float32 || job.source.channels != 1 ||
      side != job.size.height || !is_small_side(side)) {
    return false;
  }
  const TileGrid grid{Divisor(divide_up(job.target.width, kColumns)),
                      Divisor(divide_up(job.target.height, kWarps * kRows))};
  const bool aligned =
      rows_aligned(job.source, kChunkBytes) && rows_aligned(job.target, kChunkBytes);
  with_small_side(side, [&](auto taps) {
    using Kernel = SmallGaussian<decltype(taps)::value>;
    typename Kernel::Params params{job, grid, aligned, {}, {}};
    std::copy(weights.across.begin(), weights.across.end(), params.across);
    std::copy(weights.down.begin(), weights.down.end(), params.down);
    launch<Kernel>(state.queue(), {grid.blocks(job.target.count()), Kernel::kMaxThreads}, params);
  });
  return true;
}

}  // namespace subtexel::detail
