// The two products of the tensor-core resize kernel. Each warp makes them for its own tile.
#pragma once

#include "engines/separable/gpu/tensor_load.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::tensor {

using WordPair = gpu::Vector<std::uint32_t, 2>;

/// A lane's part of one step of weights.
template <int Limbs>
struct Step {
  static constexpr int kBytes = Limbs * kLimbBytes;

  /// `own` is the lane's chunk of the first limb.
  static SUBTEXEL_DEVICE Step at(const std::byte* own) {
    Step step;
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) step.limb[l] = gpu::load<Chunk>(own + l * kLimbBytes);
    return step;
  }

  Chunk limb[Limbs];
};

/// The accumulators of a 16x8 mma product, one for each limb. Its rows are 16 outputs, and its
/// columns 8 lines of pixels. Lane 4g + t has outputs g and g + 8 of lines 2t and 2t + 1.
template <int Limbs>
class Product {
 public:
  Product() = default;

  SUBTEXEL_DEVICE explicit Product(const BlockFacts::Rounding& rounding) : sums_{rounding.halves} {}

  /// Adds one step. In lane 4g + t, `first` has pixels 4t to 4t + 3 of line g, and `second` has the
  /// four that are 16 further on.
  SUBTEXEL_DEVICE void add(const Step<Limbs>& weights, std::uint32_t first, std::uint32_t second) {
    using namespace gpu;
    SUBTEXEL_UNROLL
    for (int l = 0; l < Limbs; ++l) {
      multiply_bytes(l == Limbs - 1 ? Signs::a_signed : Signs::none, weights.limb[l], first, second,
                     sums_[l]);
    }
  }

  /// Joins the limbs, and rounds and clamps the sums to bytes. Each of the lane's two outputs has a
  /// word, which moves up by 16 bits and gets that output's two bytes in its low half.
  SUBTEXEL_DEVICE void shift_into(WordPair& words, int precision) const {
    const auto level = [&](int index) {
      std::uint32_t sum = 0;
      SUBTEXEL_UNROLL
      for (int l = Limbs - 1; l >= 0; --l) sum = sum * 256 + unsigned(sums_[l].at[index]);
      return static_cast<int>(sum) >> precision;
    };
    SUBTEXEL_UNROLL
    for (int output = 0; output < 2; ++output)
      words.at[output] =
          gpu::pack_saturated(level(2 * output), level(2 * output + 1), words.at[output]);
  }

 private:
  gpu::Vector<int, 4> sums_[Limbs];
};

/// The offset in a result buffer of the lane's four neighbouring pixels, for the group that starts
/// at `row` of that buffer. The lane has four more pixels 8 rows further down.
template <int Channels>
SUBTEXEL_DEVICE int own_result(const SharedLayout& shared, int row) {
  return (row + (gpu::lane_index() >> 2)) * shared.result_pitch +
         (gpu::warp_index() * 4 + (gpu::lane_index() & 3)) * 4 * Channels;
}

/// A warp's ring buffer of horizontally filtered slabs, laid out as B operands of the vertical
/// product. Each channel of a slab is two runs of 32 words. Word 4g + t holds rows 4t to 4t + 3, of
/// output g in the first run and of output g + 8 in the second.
template <int Channels>
class Ring {
 public:
  static constexpr int kBytesPerSlab = Channels * kSlabBytes;

  SUBTEXEL_DEVICE explicit Ring(const SharedLayout& shared)
      : slabs_(shared.ring_slabs),
        bytes_(shared.ring_bytes),
        start_(shared.rings + gpu::warp_index() * bytes_ + (gpu::lane_index() >> 2) * 16) {}

  /// Where this lane puts the first channel of a new slab.
  SUBTEXEL_DEVICE int push() {
    const int place = start_ + next_ * kBytesPerSlab + (gpu::lane_index() & 3) * 4;
    next_ = next_ + 1 == slabs_ ? 0 : next_ + 1;
    return place;
  }

  /// The offset of this lane's word among the 16 rows that start `rows` before the ring's end.
  /// `rows` is a multiple of 4.
  [[nodiscard]] SUBTEXEL_DEVICE int back(int rows) const {
    int quad = 4 * next_ - (rows >> 2) + (gpu::lane_index() & 3);
    if (quad < 0) quad += 4 * slabs_;
    if (quad >= 4 * slabs_) quad -= 4 * slabs_;
    return start_ + (quad >> 2) * kBytesPerSlab + (quad & 3) * 4;
  }

  /// The place 16 rows further down.
  [[nodiscard]] SUBTEXEL_DEVICE int after(int place) const {
    const int next = place + kBytesPerSlab;
    return next - bytes_ >= start_ ? next - bytes_ : next;
  }

 private:
  int slabs_;
  int bytes_;
  int start_;
  int next_ = 0;
};

/// The horizontal pass. `Steps` of its weights stay in registers; with 0 they are read as needed.
template <int Channels, int Steps, int Limbs>
class AcrossFilter {
 public:
  /// A warp past the last tile repeats it, and its results are not stored.
  SUBTEXEL_DEVICE AcrossFilter(const Params& params, const BlockFacts::Tables& tables) {
    using namespace gpu;
    const int lane = lane_index();
    const int tile = lesser(warp_index(), tables.tiles - 1);
    const auto span = load_shared<Interval>(tile_span_offset(tile));
    weights_ =
        tables.tile_limbs + (tile * tables.tile_steps * Weights::kBytes + lane * kChunkBytes);
    SUBTEXEL_UNROLL
    for (int step = 0; step < Steps; ++step) {
      held_[step] =
          step < tables.tile_steps ? Weights::at(weights_ + step * Weights::kBytes) : Weights{};
    }
    const StripPlane plane = strip_plane(0);
    const bool is_copied = params.packing == Packing::interleaved;
    SUBTEXEL_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int row = (lane >> 3) * 4 + (lane >> 2 & 1) + 2 * half;
      const int lead = misalignment(
          plane.first + std::int64_t{tables.rows.first + row} * plane.row_stride, kChunkBytes);
      lines_[half] = stage_line_of(row) * params.shared.stage_pitch + (is_copied ? lead : 0) +
                     (span.first - tables.first_column + 4 * (lane & 3)) * Channels;
    }
    const bool needs_shifts = warp_votes(((lines_[0] | lines_[1]) & 3) != 0) != 0;
    steps_ = (span.count + (kStepPixels - 1)) >> 5;
    if (needs_shifts) steps_ = -steps_;
  }

  /// Filters the first `slabs` of a stage into the ring.
  SUBTEXEL_DEVICE void run(const SharedLayout& shared, const BlockFacts::Rounding& rounding,
                           int stage, int slabs, Ring<Channels>& ring) const {
    SUBTEXEL_NO_UNROLL
    for (; slabs > 0; --slabs, stage += kSlabRows * shared.stage_pitch) {
      WordPair results[Channels] = {};
      if (steps_ < 0) {
        filter<true>(stage, -steps_, rounding, results);
      } else {
        filter<false>(stage, steps_, rounding, results);
      }
      const int target = ring.push();
      SUBTEXEL_UNROLL
      for (int word = 0; word < 2 * Channels; ++word)
        gpu::store_shared(target + word * kSlabBytes / 2, results[word / 2].at[word % 2]);
    }
  }

 private:
  using Weights = Step<Limbs>;
  using Products = Product<Limbs>[Channels];

  template <bool Shifts>
  static SUBTEXEL_DEVICE void add_step(const Weights& weights, int line, int step,
                                       Products& products) {
    using namespace gpu;
    Quad<Channels> halves[2];
    SUBTEXEL_UNROLL
    for (int half = 0; half < 2; ++half) {
      const int first = (Shifts ? aligned_down(line, 4) : line) + (2 * step + half) * 16 * Channels;
      std::uint32_t words[Channels + 1] = {};
      SUBTEXEL_UNROLL
      for (int i = 0; i < Channels + (Shifts ? 1 : 0); ++i)
        words[i] = load_shared<std::uint32_t>(first + 4 * i);
      SUBTEXEL_UNROLL
      for (int i = 0; i < Channels; ++i)
        halves[half].at[i] = Shifts ? funnel_shift(words[i], words[i + 1], 8 * line) : words[i];
      halves[half] = channels_of(halves[half]);
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) products[c].add(weights, halves[0].at[c], halves[1].at[c]);
  }

  template <bool Shifts>
  SUBTEXEL_DEVICE void filter(int slab, int steps, const BlockFacts::Rounding& rounding,
                              WordPair (&results)[Channels]) const {
    if constexpr (Steps == 0) {
      filter_with_reading<Shifts>(slab, steps, rounding, results);
    } else if (steps < Steps) {
      filter_with_held<Shifts, Steps - 1>(slab, rounding, results);
    } else {
      filter_with_held<Shifts, Steps>(slab, rounding, results);
    }
  }

  template <bool Shifts, int Used>
  SUBTEXEL_DEVICE void filter_with_held(int slab, const BlockFacts::Rounding& rounding,
                                        WordPair (&results)[Channels]) const {
    const auto filter_half = [&](int line) {
      Products products;
      SUBTEXEL_UNROLL
      for (Product<Limbs>& product : products) product = Product<Limbs>(rounding);
      SUBTEXEL_UNROLL
      for (int step = 0; step < Used; ++step)
        add_step<Shifts>(held_[step], slab + line, step, products);
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) products[c].shift_into(results[c], rounding.precision);
    };
    if constexpr (Channels < 3) {
      filter_half(lines_[1]);
      filter_half(lines_[0]);
    } else {
      // Unrolled, the halves would overlap, and their products would not fit in the registers.
      SUBTEXEL_NO_UNROLL
      for (int half = 1; half >= 0; --half) filter_half(half == 0 ? lines_[0] : lines_[1]);
    }
  }

  template <bool Shifts>
  SUBTEXEL_DEVICE void filter_with_reading(int slab, int steps,
                                           const BlockFacts::Rounding& rounding,
                                           WordPair (&results)[Channels]) const {
    Products products[2];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 2 * Channels; ++i) products[i % 2][i / 2] = Product<Limbs>(rounding);
    Weights next = Weights::at(weights_);
    SUBTEXEL_NO_UNROLL
    for (int step = 0; step < steps; ++step) {
      const Weights weights = next;
      next = Weights::at(weights_ + unsigned(lesser(step + 1, steps - 1) * Weights::kBytes));
      SUBTEXEL_UNROLL
      for (int half = 0; half < 2; ++half)
        add_step<Shifts>(weights, slab + lines_[half], step, products[half]);
    }
    SUBTEXEL_UNROLL
    for (int i = 2 * Channels - 1; i >= 0; --i)
      products[i % 2][i / 2].shift_into(results[i / 2], rounding.precision);
  }

  const std::byte* weights_;
  int steps_;     // negated if some rows are not word-aligned, and so need funnel shifts
  int lines_[2];  // the offsets of the lane's first pixels in each half of a slab
  Weights held_[greater(Steps, 1)];
};

/// The vertical pass. With `ReadsAhead`, the first step of a group's weights is loaded as soon as
/// the previous group is done, which hides that load's latency.
template <int Channels, int Limbs, bool ReadsAhead>
class DownFilter {
 public:
  SUBTEXEL_DEVICE DownFilter() { read_ahead(); }

  [[nodiscard]] SUBTEXEL_DEVICE bool is_done() const { return span_.count == 0; }
  /// The source rows of the next group.
  [[nodiscard]] SUBTEXEL_DEVICE Interval span() const { return span_; }

  /// Filters the next group. The ring ends before source row `end_row`, and `target` is the lane's
  /// own_result().
  SUBTEXEL_DEVICE void run(const Ring<Channels>& ring, int end_row,
                           const BlockFacts::Rounding& rounding, int target, int pitch) {
    WordPair channels[Channels];
    const int first = ring.back(end_row - span_.first);
    if (span_.count <= kStepPixels) {
      filter<1>(ring, first, rounding, channels);
    } else if (span_.count <= 2 * kStepPixels) {
      filter<2>(ring, first, rounding, channels);
    } else {
      filter<3>(ring, first, rounding, channels);
    }
    ++group_;
    read_ahead();
    SUBTEXEL_UNROLL
    for (int row = 0; row < 2; ++row) {
      Quad<Channels> quad;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) quad.at[c] = channels[c].at[row];
      gpu::store_shared(target + 8 * row * pitch, packed_from(quad));
    }
  }

 private:
  using Weights = Step<Limbs>;

  // The address of the lane's part of the next group's weights. It is recomputed to save registers.
  [[nodiscard]] SUBTEXEL_DEVICE const std::byte* own_weights() const {
    const BlockFacts::GroupLimbs limbs = SUBTEXEL_BLOCK_FACT(group_limbs);
    return limbs.first + unsigned(group_ * limbs.bytes + gpu::lane_index() * gpu::kChunkBytes);
  }

  SUBTEXEL_DEVICE void read_ahead() {
    span_ = gpu::load_shared<Interval>(group_span_offset(group_));
    if (ReadsAhead && !is_done()) first_step_ = Weights::at(own_weights());
  }

  // `Steps` of 3 stands for any more than 2.
  template <int Steps>
  SUBTEXEL_DEVICE void filter(const Ring<Channels>& ring, int first,
                              const BlockFacts::Rounding& rounding,
                              WordPair (&channels)[Channels]) const {
    const std::byte* own = Steps > 1 || !ReadsAhead ? own_weights() : nullptr;
    const Weights first_step = ReadsAhead ? first_step_ : Weights::at(own);
    const Weights second_step = Steps > 1 ? Weights::at(own + Weights::kBytes) : Weights{};
    int places[4] = {first};
    SUBTEXEL_UNROLL
    for (int i = 1; i < 4; ++i) places[i] = ring.after(places[i - 1]);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      Product<Limbs> products[2] = {Product<Limbs>(rounding), Product<Limbs>(rounding)};
      const auto add = [&](const Weights& weights, int upper, int lower) {
        SUBTEXEL_UNROLL
        for (int half = 0; half < 2; ++half) {
          const int word = (2 * c + half) * kSlabBytes / 2;
          products[half].add(weights, gpu::load_shared<std::uint32_t>(upper + word),
                             gpu::load_shared<std::uint32_t>(lower + word));
        }
      };
      add(first_step, places[0], places[1]);
      if constexpr (Steps > 1) add(second_step, places[2], places[3]);
      if constexpr (Steps > 2) {
        int lower = places[3];
        SUBTEXEL_NO_UNROLL
        for (int step = 2; step * kStepPixels < span_.count; ++step) {
          const int upper = ring.after(lower);
          lower = ring.after(upper);
          add(Weights::at(own + unsigned(step * Weights::kBytes)), upper, lower);
        }
      }
      channels[c] = {};
      products[1].shift_into(channels[c], rounding.precision);
      products[0].shift_into(channels[c], rounding.precision);
    }
  }

  int group_ = 0;
  Interval span_;
  Weights first_step_ = {};
};

}  // namespace subtexel::detail::tensor
