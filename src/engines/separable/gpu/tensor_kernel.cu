// The main loop of the tensor-core resize kernel. tensor_kernel.hpp describes its scheme.
#include "engines/separable/gpu/tensor_kernel.hpp"

#include <iterator>
#include <utility>

#include "engines/separable/gpu/tensor_facts.hpp"
#include "engines/separable/gpu/tensor_load.hpp"
#include "engines/separable/gpu/tensor_passes.hpp"
#include "engines/separable/gpu/tensor_store.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::tensor {
namespace {

using namespace gpu;

template <int Channels, int Steps, int Limbs, int ResidentWarps>
struct TensorResize {
  static constexpr int kMinBlocks = 2;
  static constexpr int kMaxThreads = ResidentWarps * kWarpSize / kMinBlocks;
  using AwaitsItself = void;
  using Params = tensor::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    if (params.tables_are_fresh) await_earlier_kernels();
    if (warp_index() == 0) find_block_facts(params, Channels, Limbs);
    sync_block();
    const BlockFacts::Tables tables = SUBTEXEL_BLOCK_FACT(tables);
    if (tables.groups <= 0) return;
    const int last_row = tables.rows.end();
    const SharedLayout& shared = params.shared;
    const auto stage_from = [&](int first) {
      return Interval{first, lesser(shared.stage_rows, last_row - first)};
    };
    // Prefetch the first stage while the previous kernel finishes. The variant for the longest
    // windows does not, since its stages are so wide that this would only delay their copies.
    if constexpr (Steps > 0) prefetch_rows(params, stage_from(tables.rows.first));
    const AcrossFilter<Channels, Steps, Limbs> across(params, tables);
    // Many steps of horizontal weights leave no registers for reading ahead.
    DownFilter<Channels, Limbs, Steps <= 2> down;
    Ring<Channels> ring(shared);
    await_earlier_kernels();

    int requested = tables.rows.first;  // the first source row that no stage has yet
    int filtered = tables.rows.first;   // the first source row that is not yet in the ring
    bool is_starting = true;
    int stage = kStageOffset;  // the offset of the stage buffer to fill next
    int results = shared.results;
    Interval made{tables.top, 0};
    SUBTEXEL_NO_UNROLL
    while (true) {
      const bool needs_rows = !down.is_done() && down.span().end() > filtered;
      if (!is_starting) {
        if (needs_rows) await_copies(0);
        sync_block();
      }
      if (is_starting || needs_rows) {
        if (requested < last_row) load_stage<Channels>(params, stage, requested, last_row);
        commit_copies();
        requested += shared.stage_rows;
        stage = 2 * kStageOffset + shared.stage_bytes - stage;
      }
      if (is_starting) {
        is_starting = false;
        continue;
      }
      if (made.count > 0) store_results<Channels>(params, results, made);
      if (down.is_done()) return;
      const BlockFacts::Rounding rounding = SUBTEXEL_BLOCK_FACT(rounding);
      if (needs_rows) {
        // `stage` has just been flipped away from the buffer that is now being filled, so it names
        // the one whose rows have arrived.
        const int slabs = (stage_from(filtered).count + (kSlabRows - 1)) >> 4;
        across.run(shared, rounding, stage, slabs, ring);
        filtered += slabs * kSlabRows;
        sync_warp();
      }
      results = 2 * shared.results + shared.result_bytes - results;
      made = {made.end(), 0};
      SUBTEXEL_NO_UNROLL
      for (; made.count < shared.result_rows && !down.is_done() && down.span().end() <= filtered;
           made.count += kGroup) {
        down.run(ring, filtered, rounding, results + own_result<Channels>(shared, made.count),
                 shared.result_pitch);
      }
    }
  }
};

template <int Index>
void launch_variant(Queue& queue, int channels, const LaunchShape& shape, const Params& params) {
  with_channels(channels, [&](auto count) {
    constexpr Variant kVariant = kVariants[Index];
    constexpr int kChannels = decltype(count)::value;
    using Kernel = TensorResize<kChannels, kVariant.steps_in_registers, kVariant.limbs,
                                kVariant.resident_warps(kChannels)>;
    gpu::launch<Kernel>(queue, shape, params);
  });
}

template <int... Indices>
void launch_one_of(std::integer_sequence<int, Indices...> /*all*/, Queue& queue, int variant,
                   int channels, const LaunchShape& shape, const Params& params) {
  ((variant == Indices ? launch_variant<Indices>(queue, channels, shape, params) : void()), ...);
}

}  // namespace

void launch(Queue& queue, int variant, int channels, std::int64_t items, const Params& params) {
  const LaunchShape shape{params.grid.blocks(items), params.strip_width / kGroup * kWarpSize,
                          params.shared.bytes};
  constexpr int kCount = std::size(kVariants);
  launch_one_of(std::make_integer_sequence<int, kCount>(), queue, variant, channels, shape, params);
}

}  // namespace subtexel::detail::tensor
