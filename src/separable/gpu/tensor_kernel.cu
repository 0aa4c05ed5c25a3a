#include "separable/gpu/tensor_kernel.hpp"

#include <iterator>
#include <utility>

#include "gpu/launch.hpp"
#include "separable/gpu/tensor_io.hpp"

namespace subtexel::detail::tensor {
namespace {

using namespace gpu;

/// A lane's four sums of one product, with each limb of the weights apart.
template <int Limbs>
struct Sums {
  Vector<int, 4> limb[Limbs];

  SUBTEXEL_DEVICE void start(int precision) {
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      SUBTEXEL_UNROLL
      for (int& sum : limb[l].at) sum = l == 0 ? 1 << (precision - 1) : 0;
    }
  }

  /// Rounded, but not yet clamped.
  [[nodiscard]] SUBTEXEL_DEVICE int value(int index, int precision) const {
    std::uint32_t total = 0;
    SUBTEXEL_UNROLL
    for (int l = Limbs - 1; l >= 0; --l) {
      total = total * 256 + static_cast<std::uint32_t>(limb[l].at[index]);
    }
    return static_cast<int>(total) >> precision;
  }
};

/// The horizontal pass of one tile.
template <int Steps, int Limbs>
class ColumnFilter {
 public:
  SUBTEXEL_DEVICE void prepare(const Params& params, int tile, Strip strip) {
    const int lane = thread_index() % kWarpSize;
    weights_ = params.column_weights + std::int64_t{tile} * params.steps * Limbs * kWarpSize + lane;
    SUBTEXEL_UNROLL
    for (int step = 0; step < Steps; ++step) held_[step] = load_step(step);
    // Matrices 0 and 1 are the two halves of a step in 8 rows; 2 and 3 are those of the next 8.
    const int row = lane % 8 + lane / 16 * 8;
    offset_ = row * params.shared.source_pitch + load_at(params.tile_begins, tile) - strip.begin +
              lane / 8 % 2 * kChunkBytes;
  }

  [[nodiscard]] SUBTEXEL_DEVICE Chunk slab(const Params& params, int stage) const {
    const int half_bytes = kSlabRows / 2 * params.shared.source_pitch;
    const int source = stage + offset_;
    Half halves[2];
    SUBTEXEL_UNROLL
    for (Half& half : halves) {
      half.eighth[0].start(params.column_precision);
      half.eighth[1].start(params.column_precision);
    }
    if constexpr (Steps == 0) {
      for (int step = 0; step < params.steps; ++step) {
        const Step weights = load_step(step);
        accumulate(weights, source + step * kStepBytes, halves[0]);
        accumulate(weights, source + step * kStepBytes + half_bytes, halves[1]);
      }
    }
    Chunk slab;
    SUBTEXEL_UNROLL
    for (int h = 0; h < 2; ++h) {
      SUBTEXEL_UNROLL
      for (int step = 0; step < Steps; ++step) {
        accumulate(held_[step], source + step * kStepBytes + h * half_bytes, halves[h]);
      }
      slab.at[2 * h] = pack(halves[h], 0, params.column_precision);
      slab.at[2 * h + 1] = pack(halves[h], 2, params.column_precision);
    }
    return slab;
  }

 private:
  struct Step {
    Chunk limb[Limbs];
  };
  struct Half {
    Sums<Limbs> eighth[2];  // 8 rows each
  };

  [[nodiscard]] SUBTEXEL_DEVICE Step load_step(int step) const {
    Step weights;
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      weights.limb[l] = load_at(weights_, (step * Limbs + l) * kWarpSize);
    }
    return weights;
  }

  static SUBTEXEL_DEVICE void accumulate(const Step& weights, int source, Half& half) {
    const Chunk pixels = load_matrices(source);
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      const Signs signs = l == Limbs - 1 ? Signs::a_signed : Signs::none;
      multiply_bytes(signs, weights.limb[l], pixels.at[0], pixels.at[1], half.eighth[0].limb[l]);
      multiply_bytes(signs, weights.limb[l], pixels.at[2], pixels.at[3], half.eighth[1].limb[l]);
    }
  }

  static SUBTEXEL_DEVICE std::uint32_t pack(const Half& half, int index, int precision) {
    const Sums<Limbs>& low = half.eighth[0];
    const Sums<Limbs>& high = half.eighth[1];
    return pack_saturated(
        low.value(index, precision), low.value(index + 1, precision),
        pack_saturated(high.value(index, precision), high.value(index + 1, precision), 0));
  }

  const Chunk* weights_;
  int offset_;
  Step held_[greater(Steps, 1)];
};

/// The vertical pass of a warp's tiles. The newest slab is in registers, and older ones in a ring.
template <int Tiles, int Limbs>
class RowFilter {
 public:
  Chunk newest[Tiles] = {};

  /// Moves `newest` into the ring.
  SUBTEXEL_DEVICE void retire(const Params& params) {
    slot_ = slot_ + 1 == params.shared.history_slabs ? 0 : slot_ + 1;
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile) store_shared(ring(params, slot_, tile), newest[tile]);
  }

  /// Writes a round's output rows to `buffer`.
  SUBTEXEL_DEVICE void emit(const Params& params, const Round& round, int weights, int buffer,
                            const Storer<Tiles>& storer) const {
    const int lane = thread_index() % kWarpSize;
    weights += lane * static_cast<int>(sizeof(RowFragment));
    // A lane has rows t and t + 4 of each group.
    const int first_row = lane % 4;
    const int column = thread_index() / kWarpSize * Tiles * kTileBytes + lane / 4 * 2;
    SUBTEXEL_UNROLL
    for (int group = 0; group < kGroupsPerRound; ++group) {
      const int slabs = round.slabs(group);
      if (slabs == 0) break;
      Sums<Limbs> sums[Tiles];
      SUBTEXEL_UNROLL
      for (int tile = 0; tile < Tiles; ++tile) sums[tile].start(params.row_precision);
      accumulate(newest, weights, sums);
      SUBTEXEL_NO_UNROLL
      for (int age = 1, slot = slot_; age < slabs; ++age) {
        Chunk older[Tiles];
        SUBTEXEL_UNROLL
        for (int tile = 0; tile < Tiles; ++tile) {
          older[tile] = load_shared<Chunk>(ring(params, slot, tile));
        }
        accumulate(older, weights, sums);
        slot = (slot == 0 ? params.shared.history_slabs : slot) - 1;
      }
      SUBTEXEL_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int row = first_row + group * kGroupRows + 4 * half;
        const int target = buffer + row * params.shared.output_pitch + column;
        if (params.target_aligned) {
          store_pairs<true>(sums, half, params.row_precision, target);
        } else {
          const int shift = storer.shift(round.output_row + row);
          store_pairs<false>(sums, half, params.row_precision, target + shift);
        }
      }
    }
  }

 private:
  static SUBTEXEL_DEVICE int ring(const Params& params, int slot, int tile) {
    return params.shared.history_offset +
           ((slot * Tiles + tile) * block_threads() + thread_index()) * kChunkBytes;
  }

  static SUBTEXEL_DEVICE void accumulate(const Chunk (&slabs)[Tiles], int& weights,
                                         Sums<Limbs> (&sums)[Tiles]) {
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      const auto fragment = load_shared<RowFragment>(weights + l * kRowFragmentBytes);
      SUBTEXEL_UNROLL
      for (int tile = 0; tile < Tiles; ++tile) {
        multiply_bytes(l == Limbs - 1 ? Signs::b_signed : Signs::none, slabs[tile], fragment.at[0],
                       fragment.at[1], sums[tile].limb[l]);
      }
    }
    weights += Limbs * kRowFragmentBytes;
  }

  template <bool Aligned>
  static SUBTEXEL_DEVICE void store_pairs(const Sums<Limbs> (&sums)[Tiles], int half, int precision,
                                          int target) {
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile, target += kTileBytes) {
      const std::uint32_t pair = pack_saturated(sums[tile].value(half, precision),
                                                sums[tile].value(half + 2, precision), 0);
      if constexpr (Aligned) {
        store_shared(target, static_cast<std::uint16_t>(pair));
      } else {
        store_shared(target, static_cast<std::uint8_t>(pair));
        store_shared(target + 1, static_cast<std::uint8_t>(pair >> 8));
      }
    }
  }

  int slot_ = 0;
};

template <int Steps, int Tiles, int Blocks, int Limbs>
struct TensorResize {
  static constexpr int kMaxThreads = kMaxWarps * kWarpSize;
  static constexpr int kMinBlocks = Blocks;
  using Params = tensor::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const SharedLayout& shared = params.shared;
    const Tile block = params.grid.tile();
    const Strip strip = load_at(params.strips, block.column);
    const Round* next_round =
        params.rounds + std::int64_t{block.row} * (params.rounds_per_band + shared.stages);
    Round upcoming = load<Round>(next_round++);

    ColumnFilter<Steps, Limbs> columns[Tiles];
    const int warp = (block.column << params.warps_log2) + thread_index() / kWarpSize;
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile) columns[tile].prepare(params, warp * Tiles + tile, strip);

    const Loader loader(params, block.item, strip);
    const Storer<Tiles> storer(params, block);
    int shifts = 0;  // 4 bits for each stage in flight, the oldest lowest
    int free_stage = 0;
    SUBTEXEL_NO_UNROLL
    for (int index = 0; index < shared.stages - 1; ++index, free_stage += shared.stage_bytes) {
      const Round round = upcoming;
      upcoming = load<Round>(next_round++);
      shifts |= loader.fetch(round, free_stage, Limbs) << (4 * index);
    }

    RowFilter<Tiles, Limbs> rows;
    int buffer = shared.output_offset;
    const int both_buffers = 2 * shared.output_offset + kRoundRows * shared.output_pitch;
    int unflushed_row = 0;
    int unflushed_rows = 0;
    SUBTEXEL_NO_UNROLL
    for (int remaining = params.rounds_per_band; remaining > 0; --remaining) {
      const int following = free_stage + shared.stage_bytes;
      const int stage = following == shared.history_offset ? 0 : following;
      await_copies(shared.stages - 2);
      if (!params.source_aligned) loader.realign(stage, shifts & 15);
      sync_block();

      shifts = shifts >> 4 | loader.fetch(upcoming, free_stage, Limbs) << (4 * (shared.stages - 2));
      upcoming = load<Round>(next_round++);
      storer.flush(both_buffers - buffer, unflushed_row, unflushed_rows);

      const auto round = load_shared<Round>(stage + shared.round_offset);
      if (round.source_rows() > 0) {
        rows.retire(params);
        SUBTEXEL_UNROLL
        for (int tile = 0; tile < Tiles; ++tile) rows.newest[tile] = columns[tile].slab(params, stage);
      }
      rows.emit(params, round, stage + shared.round_offset + kChunkBytes, buffer, storer);
      unflushed_row = round.output_row;
      unflushed_rows = round.output_rows();
      buffer = both_buffers - buffer;
      free_stage = stage;
    }
    sync_block();
    storer.flush(both_buffers - buffer, unflushed_row, unflushed_rows);
  }
};

template <int Index, int Limbs>
void launch_variant(Queue& queue, const Params& params) {
  constexpr Variant kVariant = kVariants[Index];
  using Kernel = TensorResize<kVariant.steps_in_registers, kVariant.tiles_per_warp,
                              kVariant.blocks_per_multiprocessor, Limbs>;
  const LaunchShape shape{params.grid.blocks(params.target.count()), kWarpSize << params.warps_log2,
                          params.shared.bytes};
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
