#include "engines/separable/gpu/tensor_kernel.hpp"

#include <iterator>
#include <utility>

#include "engines/separable/gpu/tensor_passes.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::tensor {
namespace {

using namespace gpu;

/// Every role passes the same barriers: one in each round, or two if rows must be realigned, and
/// one at the end.
template <int Steps, int Tiles, int Blocks, class Math>
struct TensorResize {
  static constexpr int kMaxThreads = block_warps(kMaxWarps) * kWarpSize;
  static constexpr int kMinBlocks = Blocks;
  using AwaitsItself = void;
  using Params = tensor::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile block = params.grid.tile();
    // The reduction shows the compiler that a warp does not split here, which makes barriers cheap.
    if (warp_min(warp_index()) >> params.warps_log2 == 0) {
      filter(params, block);
    } else if (params.finishes) {
      move<Finisher<Tiles>>(params, block);
    } else {
      move<Storer<Tiles>>(params, block);
    }
  }

  static SUBTEXEL_DEVICE void filter(const Params& params, const Tile& block) {
    const SharedLayout& shared = params.shared;
    const Strip strip = load_at(params.strips, block.column);
    const Math math{load<Vector<int, 4>>(params.halves), params.precision};
    const int first_tile = (block.column << params.tiles_log2) + warp_index() * Tiles;
    ColumnFilter<Steps, Math> columns[Tiles];
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile)
      columns[tile].prepare(params, first_tile + tile, strip);
    RowFilter<Tiles, Math> rows(params, block);
    const SourceShifts shifts(params.source_origin(block.item), params.source.row_stride);
    await_earlier_kernels();
    int stage = 0;
    SUBTEXEL_NO_UNROLL
    for (int index = 0; index < params.rounds_per_band; ++index) {
      sync_roles();
      if (!params.source_aligned) {
        realign(params, shifts, strip.bytes, stage);
        sync_roles();
      }
      const auto round = load_shared<Round>(stage + shared.round_offset);
      if (round.source_rows() > 0) {
        rows.retire(params);
        SUBTEXEL_UNROLL
        for (int tile = 0; tile < Tiles; ++tile) {
          rows.newest[tile] = columns[tile].slab(params, stage, math);
        }
      }
      const int weights = stage + shared.weights_offset();
      if (params.target_aligned) {
        rows.template emit<true>(params, round, weights, shared.output_buffer(index), math);
      } else {
        rows.template emit<false>(params, round, weights, shared.output_buffer(index), math);
      }
      stage = shared.stage_after(stage);
    }
    sync_roles();
  }

  // The first warp after the filtering ones loads, and the block's last stores.
  template <class Writer>
  static SUBTEXEL_DEVICE void move(const Params& params, const Tile& block) {
    const SharedLayout& shared = params.shared;
    const bool loads = warp_index() == 1 << params.warps_log2;
    const bool stores = thread_index() >= block_threads() - kWarpSize;
    Loader loader(params, block);
    const Writer storer(params, block);
    if (loads) loader.prefetch_rows();
    await_earlier_kernels();
    Round finished{};
    int stage = 0;
    SUBTEXEL_NO_UNROLL
    for (int index = 1 - shared.stages; index <= params.rounds_per_band; ++index) {
      const bool in_band = index < params.rounds_per_band;
      if (index >= 0) {
        await_copies(shared.stages - 2);
        sync_roles();
        if (!params.source_aligned && in_band) sync_roles();
      }
      if (loads && in_band) loader.fetch(Math::kLimbs);
      if (!stores || index < 0) continue;
      storer.flush(shared.output_buffer(index + 1), finished.output_row, finished.output_rows());
      finished = load_shared<Round>(stage + shared.round_offset);
      stage = shared.stage_after(stage);
    }
  }
};

template <int Index, int Limbs>
void launch_variant(Queue& queue, const Params& params) {
  constexpr Variant kVariant = kVariants[Index];
  using Kernel =
      TensorResize<kVariant.steps_in_registers, kVariant.tiles_per_warp,
                   kVariant.blocks_per_multiprocessor, Arithmetic<Limbs, kVariant.convex>>;
  const LaunchShape shape{params.grid.blocks(params.source.count()),
                          block_warps(1 << params.warps_log2) * kWarpSize, params.shared.bytes};
  gpu::launch<Kernel>(queue, shape, params);
}

template <int... Indices>
void launch_one_of(std::integer_sequence<int, Indices...> /*all*/, Queue& queue, int variant,
                   int limbs, const Params& params) {
  using Launcher = void (*)(Queue&, const Params&);
  const Launcher launchers[][2] = {{launch_variant<Indices, 2>, launch_variant<Indices, 3>}...};
  launchers[variant][limbs - 2](queue, params);
}

}  // namespace

void launch(Queue& queue, int variant, int limbs, const Params& params) {
  constexpr int kCount = std::size(kVariants);
  launch_one_of(std::make_integer_sequence<int, kCount>(), queue, variant, limbs, params);
}

}  // namespace subtexel::detail::tensor
