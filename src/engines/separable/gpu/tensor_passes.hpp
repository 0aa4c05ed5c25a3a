// The two products of the tensor-core resize kernel.
#pragma once

#include "engines/separable/gpu/tensor_io.hpp"

namespace subtexel::detail::tensor {

using gpu::Chunk;

/// How weights are cut into limbs, and how their sums become bytes.
template <int LimbCount, bool Convex>
struct Arithmetic {
  static constexpr int kLimbs = LimbCount;

  /// A lane's four sums of one product, with each limb apart.
  struct Sums {
    gpu::Vector<int, 4> limb[kLimbs];

    [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t total(int index) const {
      std::uint32_t sum = 0;
      SUBTEXEL_UNROLL
      for (int l = kLimbs - 1; l >= 0; --l) {
        sum = sum * 256 + static_cast<std::uint32_t>(limb[l].at[index]);
      }
      return sum;
    }
  };

  static SUBTEXEL_DEVICE bool is_signed(int limb) { return !Convex && limb == kLimbs - 1; }

  [[nodiscard]] SUBTEXEL_DEVICE Sums start() const { return {{halves}}; }

  /// Two results in the low bytes, and those of an earlier call, `upper`, above them.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t pack(const Sums& sums, int first, int second,
                                                   std::uint32_t upper) const {
    if (Convex) return gpu::permute_bytes(pack(sums, first, second), upper, 0x5410);
    return gpu::pack_saturated(static_cast<int>(sums.total(first)) >> precision,
                               static_cast<int>(sums.total(second)) >> precision, upper);
  }

  /// The high bytes are undefined.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t pack(const Sums& sums, int first, int second) const {
    if constexpr (Convex) {
      return gpu::permute_bytes(sums.total(first), sums.total(second), 0x40 + kLimbs * 0x11);
    } else {
      return pack(sums, first, second, 0);
    }
  }

  gpu::Vector<int, 4> halves;
  int precision;
};

/// The horizontal pass of one tile.
template <int Steps, class Math>
class ColumnFilter {
 public:
  SUBTEXEL_DEVICE void prepare(const Params& params, int tile, Strip strip) {
    using namespace gpu;
    const int lane = lane_index();
    weights_ =
        params.column_weights + std::int64_t{tile} * params.steps * Math::kLimbs * kWarpSize + lane;
    SUBTEXEL_UNROLL
    for (int step = 0; step < Steps; ++step) held_[step] = load_step(step);
    // Matrices 0 and 1 are the two halves of a step in 8 rows; 2 and 3 are those of the next 8.
    const int row = lane % 8 + lane / 16 * 8;
    const int byte = load_at(params.tile_begins, tile) - strip.begin + lane / 8 % 2 * kChunkBytes;
    offset_ = params.shared.source_offset(row, byte);
  }

  [[nodiscard]] SUBTEXEL_DEVICE Chunk slab(const Params& params, int stage,
                                           const Math& math) const {
    const int half_bytes = kSlabRows / 2 * params.shared.source_pitch;
    const int source = stage + offset_;
    Half halves[2] = {{{math.start(), math.start()}}, {{math.start(), math.start()}}};
    if constexpr (Steps == 0) {
      SUBTEXEL_NO_UNROLL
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
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; i += 2) {
        slab.at[2 * h + i / 2] =
            math.pack(halves[h].eighth[0], i, i + 1, math.pack(halves[h].eighth[1], i, i + 1));
      }
    }
    return slab;
  }

 private:
  struct Step {
    Chunk limb[Math::kLimbs];
  };
  struct Half {
    typename Math::Sums eighth[2];  // 8 rows each
  };

  [[nodiscard]] SUBTEXEL_DEVICE Step load_step(int step) const {
    Step weights;
    SUBTEXEL_UNROLL
    for (int l = 0; l < Math::kLimbs; ++l) {
      weights.limb[l] = gpu::load_at(weights_, (step * Math::kLimbs + l) * gpu::kWarpSize);
    }
    return weights;
  }

  static SUBTEXEL_DEVICE void accumulate(const Step& weights, int source, Half& half) {
    using namespace gpu;
    const Chunk pixels = load_matrices(source);
    SUBTEXEL_UNROLL
    for (int l = 0; l < Math::kLimbs; ++l) {
      const Signs signs = Math::is_signed(l) ? Signs::a_signed : Signs::none;
      multiply_bytes(signs, weights.limb[l], pixels.at[0], pixels.at[1], half.eighth[0].limb[l]);
      multiply_bytes(signs, weights.limb[l], pixels.at[2], pixels.at[3], half.eighth[1].limb[l]);
    }
  }

  const Chunk* weights_;
  int offset_;
  Step held_[greater(Steps, 1)];
};

/// The vertical pass of a warp's tiles. The newest slab is in registers, and older ones in a ring.
template <int Tiles, class Math>
class RowFilter {
 public:
  Chunk newest[Tiles] = {};

  // A lane has two neighbouring bytes in rows t and t + 4 of each group.
  SUBTEXEL_DEVICE RowFilter(const Params& params, const gpu::Tile& block)
      : shifts_(params.target.origin(block.item), params.target.row_stride),
        history_(params.shared.history_offset +
                 (gpu::warp_index() * Tiles * gpu::kWarpSize + gpu::lane_index()) *
                     gpu::kChunkBytes),
        output_(gpu::lane_index() % 4 * output_pitch(Tiles) +
                gpu::warp_index() * Tiles * kTileBytes + gpu::lane_index() / 4 * 2) {}

  /// Moves `newest` into the ring.
  SUBTEXEL_DEVICE void retire(const Params& params) {
    slot_ += params.shared.slab_bytes;
    if (slot_ == params.shared.history_bytes) slot_ = 0;
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile) gpu::store_shared(ring(slot_, tile), newest[tile]);
  }

  /// Writes a round's output rows to `buffer`.
  template <bool Aligned>
  SUBTEXEL_DEVICE void emit(const Params& params, const Round& round, int weights, int buffer,
                            const Math& math) const {
    using namespace gpu;
    weights += lane_index() * static_cast<int>(sizeof(RowFragment));
    SUBTEXEL_UNROLL
    for (int group = 0; group < kGroupsPerRound; ++group) {
      const int slabs = round.slabs(group);
      if (slabs == 0) break;
      typename Math::Sums sums[Tiles];
      SUBTEXEL_UNROLL
      for (int tile = 0; tile < Tiles; ++tile) sums[tile] = math.start();
      accumulate(newest, weights, sums);
      SUBTEXEL_NO_UNROLL
      for (int age = 1, slot = slot_; age < slabs; ++age) {
        Chunk older[Tiles];
        SUBTEXEL_UNROLL
        for (int tile = 0; tile < Tiles; ++tile) older[tile] = load_shared<Chunk>(ring(slot, tile));
        accumulate(older, weights, sums);
        slot = (slot == 0 ? params.shared.history_bytes : slot) - params.shared.slab_bytes;
      }
      SUBTEXEL_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int row = group * kGroupRows + 4 * half;
        const int shift = Aligned ? 0 : shifts_.of(round.output_row + lane_index() % 4 + row);
        store_pairs<Aligned>(sums, half, math,
                             buffer + row * output_pitch(Tiles) + output_ + shift);
      }
    }
  }

 private:
  [[nodiscard]] SUBTEXEL_DEVICE int ring(int slot, int tile) const {
    return history_ + slot + tile * gpu::kWarpSize * gpu::kChunkBytes;
  }

  static SUBTEXEL_DEVICE void accumulate(const Chunk (&slabs)[Tiles], int& weights,
                                         typename Math::Sums (&sums)[Tiles]) {
    using namespace gpu;
    SUBTEXEL_UNROLL
    for (int l = 0; l < Math::kLimbs; ++l) {
      const auto fragment = load_shared<RowFragment>(weights + l * kRowFragmentBytes);
      SUBTEXEL_UNROLL
      for (int tile = 0; tile < Tiles; ++tile) {
        multiply_bytes(Math::is_signed(l) ? Signs::b_signed : Signs::none, slabs[tile],
                       fragment.at[0], fragment.at[1], sums[tile].limb[l]);
      }
    }
    weights += Math::kLimbs * kRowFragmentBytes;
  }

  template <bool Aligned>
  static SUBTEXEL_DEVICE void store_pairs(const typename Math::Sums (&sums)[Tiles], int half,
                                          const Math& math, int target) {
    using namespace gpu;
    SUBTEXEL_UNROLL
    for (int tile = 0; tile < Tiles; ++tile, target += kTileBytes) {
      const std::uint32_t pair = math.pack(sums[tile], half, half + 2);
      if constexpr (Aligned) {
        store_shared(target, static_cast<std::uint16_t>(pair));
      } else {
        store_shared(target, static_cast<std::uint8_t>(pair));
        store_shared(target + 1, static_cast<std::uint8_t>(pair >> 8));
      }
    }
  }

  RowShifts<gpu::kChunkBytes> shifts_;
  int history_;
  int output_;
  int slot_ = 0;
};

}  // namespace subtexel::detail::tensor
