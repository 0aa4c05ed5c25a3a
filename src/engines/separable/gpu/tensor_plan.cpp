// Tiles, rounds and weight fragments for the tensor-core kernel.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>

#include "base/fail.hpp"
#include "engines/separable/gpu/tensor_kernel.hpp"
#include "engines/separable/plans.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace {

using namespace tensor;
using gpu::Chunk;
using gpu::kChunkBytes;
using gpu::kSectorBytes;
using gpu::kWarpSize;

// Adds a weight's bytes to byte `position` of `limbs` fragments that are `stride` bytes apart.
void scatter_limbs(std::int32_t weight, int limbs, int stride, int position, void* fragments) {
  for (int limb = 0; limb < limbs; ++limb) {
    static_cast<std::uint8_t*>(fragments)[limb * stride + position] =
        static_cast<std::uint8_t>(weight >> (8 * limb));
  }
}

/// The horizontal axis, in bytes of a row.
class Columns {
 public:
  Columns(const FixedWeights& weights, int channels) : weights_(weights), channels_(channels) {
    for (int tile = 0; tile < tiles(); ++tile) {
      steps_ = std::max(steps_, divide_up(end(tile) - begin(tile), kStepBytes));
    }
  }

  [[nodiscard]] int tiles() const { return divide_up(weights_.size() * channels_, kTileBytes); }
  [[nodiscard]] int steps() const { return steps_; }

  // Tiles past the last, which fill up a strip, read what the last does.
  [[nodiscard]] int begin(int tile) const {
    const int pixel = std::min(tile, tiles() - 1) * kTileBytes / channels_;
    return round_down(weights_.window(pixel).first * channels_, kChunkBytes);
  }

  [[nodiscard]] Strip strip(int first_tile, int tile_count) const {
    const int first_byte = round_down(begin(first_tile), kSectorBytes);
    return {first_byte, end(first_tile + tile_count - 1) - first_byte};
  }

  [[nodiscard]] std::vector<Chunk> fragments(int padded_tiles, int steps, int limbs) const {
    const std::ptrdiff_t per_step = std::ptrdiff_t{limbs} * kWarpSize;
    std::vector<Chunk> chunks(static_cast<std::size_t>(per_step * steps * padded_tiles));
    for (int tile = 0; tile < tiles(); ++tile) {
      const int first_byte = begin(tile);
      for (int m = 0; m < kTileBytes; ++m) {
        const int byte = tile * kTileBytes + output_byte_at(m);
        const int pixel = byte / channels_;
        if (pixel >= weights_.size()) continue;
        const Interval window = weights_.window(pixel);
        int depth = window.first * channels_ + byte % channels_ - first_byte;
        for (int tap = 0; tap < window.count; ++tap, depth += channels_) {
          const int k = depth % kStepBytes;
          const int lane = m % 8 * 4 + k % 16 / 4;
          const int word = k / 16 * 2 + m / 8;
          scatter_limbs(
              weights_.taps(pixel)[tap], limbs, kWarpSize * kChunkBytes,
              lane * kChunkBytes + word * 4 + k % 4,
              chunks.data() + (std::ptrdiff_t{tile} * steps + depth / kStepBytes) * per_step);
        }
      }
    }
    return chunks;
  }

 private:
  [[nodiscard]] int end(int tile) const {
    const int pixel = std::min(((tile + 1) * kTileBytes - 1) / channels_, weights_.size() - 1);
    return weights_.window(pixel).end() * channels_;
  }

  const FixedWeights& weights_;
  int channels_;
  int steps_ = 1;
};

/// The vertical axis: the rounds of each band.
class Schedule {
 public:
  Schedule(const FixedWeights& weights, int limbs, int band_rows)
      : weights_(weights), limbs_(limbs) {
    for (int begin = 0; begin < weights.size(); begin += band_rows) {
      add_band(begin, std::min(begin + band_rows, weights.size()));
    }
  }

  [[nodiscard]] int bands() const { return static_cast<int>(bands_.size()); }
  [[nodiscard]] int rounds_per_band() const { return longest_band_; }
  [[nodiscard]] const std::vector<Chunk>& fragments() const { return fragments_; }

  [[nodiscard]] std::vector<Round> rounds(int padding) const {
    std::vector<Round> all;
    for (const std::vector<Round>& band : bands_) {
      all.insert(all.end(), band.begin(), band.end());
      all.resize(all.size() - band.size() + static_cast<unsigned>(longest_band_ + padding));
    }
    return all;
  }

 private:
  // An output row leaves in the first round with room for it after its last source row came.
  void add_band(int output, int end) {
    std::vector<Round>& rounds = bands_.emplace_back();
    const Interval footprint = weights_.footprint(output, end);
    int slab = footprint.first - kSlabRows;
    const auto ready = [&](int row) {
      return row < end && weights_.window(row).end() <= slab + kSlabRows;
    };
    while (output < end) {
      Round round{0, output, static_cast<std::uint32_t>(fragments_.size()), 0};
      if (!ready(output)) {
        slab += kSlabRows;
        round.source_row = slab;
        round.counts = static_cast<unsigned>(std::min(kSlabRows, footprint.end() - slab));
      }
      for (int group = 0; group < kGroupsPerRound && ready(output); ++group) {
        int rows = 1;
        while (rows < kGroupRows && ready(output + rows)) ++rows;
        const int slabs = divide_up(slab + kSlabRows - weights_.window(output).first, kSlabRows);
        for (int age = 0; age < slabs; ++age) add_fragments(output, rows, slab - age * kSlabRows);
        round.counts += static_cast<unsigned>(rows) << 6 | static_cast<unsigned>(slabs)
                                                               << (12 + 5 * group);
        output += rows;
      }
      rounds.push_back(round);
    }
    longest_band_ = std::max(longest_band_, static_cast<int>(rounds.size()));
  }

  void add_fragments(int first_output, int rows, int slab) {
    const std::size_t first = fragments_.size();
    fragments_.resize(first + static_cast<unsigned>(limbs_ * kRowFragmentBytes / kChunkBytes));
    for (int n = 0; n < kGroupRows; ++n) {
      if (group_row_at(n) >= rows) continue;
      for (int k = 0; k < kSlabRows; ++k) {
        const int lane = n * 4 + k % 16 / 4;
        scatter_limbs(weights_.weight(first_output + group_row_at(n), slab + slab_row_at(k)),
                      limbs_, kRowFragmentBytes, lane * 8 + k / 16 * 4 + k % 4, &fragments_[first]);
      }
    }
  }

  const FixedWeights& weights_;
  int limbs_;
  std::vector<std::vector<Round>> bands_;
  std::vector<Chunk> fragments_;
  int longest_band_ = 0;
};

/// The choices that fix a block's shape.
struct Tiling {
  int variant = 0;
  int steps = 0;
  int limbs = 0;
  int warps = 0;
  SharedLayout shared{};

  [[nodiscard]] int tiles_per_strip() const { return warps * kVariants[variant].tiles_per_warp; }
};

int slabs_under_group(const FixedWeights& y) { return divide_up(y.max_taps - 1, kSlabRows) + 1; }

// The most groups in a round: the output rows whose windows end within any one slab.
int groups_in_round(const FixedWeights& y) {
  int most = 1;
  for (int first = 0, last = 0; last < y.size(); ++last) {
    while (y.window(last).end() - y.window(first).end() >= kSlabRows) ++first;
    most = std::max(most, last - first + 1);
  }
  return std::min(divide_up(most, kGroupRows), kGroupsPerRound);
}

SharedLayout shared_layout(const Tiling& tiling, int stages, const Columns& columns,
                           const FixedWeights& y) {
  const int tiles = tiling.tiles_per_strip();
  int row_bytes = 0;
  for (int first = 0; first < columns.tiles(); first += tiles) {
    const Strip strip = columns.strip(first, tiles);
    const int multiplied = columns.begin(first + tiles - 1) + tiling.steps * kStepBytes;
    row_bytes = std::max({row_bytes, strip.bytes + kSectorBytes, multiplied - strip.begin});
  }
  SharedLayout shared{};
  shared.stages = stages;
  shared.source_pitch = (divide_up(row_bytes, kSectorBytes) | 1) * kSectorBytes;
  shared.round_offset = kSlabRows * shared.source_pitch;
  shared.stage_bytes = shared.weights_offset() +
                       groups_in_round(y) * slabs_under_group(y) * tiling.limbs * kRowFragmentBytes;
  shared.history_offset = stages * shared.stage_bytes;
  shared.slab_bytes = tiles * kTileBytes * kSlabRows;
  shared.history_bytes = std::max(1, slabs_under_group(y) - 1) * shared.slab_bytes;
  shared.output_offset = shared.history_offset + shared.history_bytes;
  shared.output_bytes = kRoundRows * output_pitch(kVariants[tiling.variant].tiles_per_warp);
  shared.bytes = shared.output_offset + 2 * shared.output_bytes;
  return shared;
}

int resident_blocks(const Tiling& tiling, const gpu::Limits& limits) {
  const int warps = kVariants[tiling.variant].blocks_per_multiprocessor * block_warps(kMaxWarps);
  return limits.resident_blocks(tiling.shared.bytes, warps / block_warps(tiling.warps));
}

// The most resident warps; among equals, the widest strip and then the deepest pipeline.
std::optional<Tiling> choose_tiling(const gpu::Limits& limits, int limbs, bool convex,
                                    const Columns& columns, const FixedWeights& y) {
  if (columns.steps() * kStepBytes > limits.shared_per_block / (2 * kSlabRows) ||
      slabs_under_group(y) > kMaxSlabs) {
    return std::nullopt;
  }
  Tiling tiling{.limbs = limbs};
  const auto suits = [&](const Variant& variant) {
    return (convex || !variant.convex) &&
           (variant.steps_in_registers == 0 || variant.steps_in_registers >= columns.steps());
  };
  while (!suits(kVariants[tiling.variant])) ++tiling.variant;
  tiling.steps = std::max(kVariants[tiling.variant].steps_in_registers, columns.steps());
  const int needed_warps = divide_up(columns.tiles(), kVariants[tiling.variant].tiles_per_warp);
  const int widest = std::min(kMaxWarps, static_cast<int>(std::bit_ceil(unsigned(needed_warps))));
  std::optional<Tiling> best;
  int best_warps = 0;
  for (tiling.warps = widest; tiling.warps >= 1; tiling.warps /= 2) {
    for (const int stages : {3, 2}) {
      tiling.shared = shared_layout(tiling, stages, columns, y);
      const int warps = tiling.warps * resident_blocks(tiling, limits);
      if (tiling.shared.bytes > limits.shared_per_block || warps <= best_warps) continue;
      best = tiling;
      best_warps = warps;
    }
  }
  return best;
}

// Blocks run in waves of `slots`, and each spends some rounds starting up and reading the rows
// that it shares with the band above.
int choose_band_rows(const FixedWeights& y, std::int64_t strips, int slots) {
  constexpr double kStartRounds = 2;
  const double ratio = static_cast<double>(y.footprint(0, y.size()).count) / y.size();
  int best_rows = y.size();
  double best_cost = std::numeric_limits<double>::max();
  for (int bands = 1; bands <= std::min(divide_up(y.size(), kGroupRows), 4 * slots); ++bands) {
    const int rows = divide_up(y.size(), bands);
    const double rounds = std::max(std::ceil(((rows - 1) * ratio + y.max_taps) / kSlabRows),
                                   std::ceil(static_cast<double>(rows) / kRoundRows));
    const double cost =
        static_cast<double>(divide_up(strips * bands, slots)) * (rounds + kStartRounds);
    if (cost < best_cost) {
      best_cost = cost;
      best_rows = rows;
    }
  }
  return best_rows;
}

// Scaling all weights by a power of two changes no result.
void raise_precision(FixedWeights& weights, int precision) {
  if (precision <= weights.precision) return;
  for (std::int32_t& weight : weights.values) weight *= 1 << (precision - weights.precision);
  weights.precision = precision;
}

// Rounding can take the weights' sum past one, but by too little for a window this short to pass
// 255.
bool is_convex(const FixedWeights& weights) {
  return std::ranges::min(weights.values) >= 0 && 255 * weights.max_taps < 1 << weights.precision;
}

// A weight of one no longer fits. The next value below it rounds every byte to the same result.
void fill_limbs(FixedWeights& weights, int limbs) {
  raise_precision(weights, 8 * limbs);
  for (std::int32_t& weight : weights.values) weight = std::min(weight, (1 << 8 * limbs) - 1);
}

class TensorPlan final : public GpuResizePlan {
 public:
  TensorPlan(gpu::Queue& queue, const Layout& layout, const Tiling& tiling, const Columns& columns,
             const FixedWeights& y)
      : GpuResizePlan(queue), variant_(tiling.variant), limbs_(tiling.limbs) {
    const int tiles = tiling.tiles_per_strip();
    const int strip_count = divide_up(columns.tiles(), tiles);
    std::vector<Strip> strips;
    std::vector<int> tile_begins;
    for (int tile = 0; tile < strip_count * tiles; ++tile) {
      if (tile % tiles == 0) strips.push_back(columns.strip(tile, tiles));
      tile_begins.push_back(columns.begin(tile));
    }
    const int slots = resident_blocks(tiling, queue.limits()) * queue.limits().multiprocessors;
    const Schedule schedule(y, limbs_, choose_band_rows(y, strip_count * layout.items, slots));

    const auto strips_slot = table_.add(strips);
    const auto begins_slot = table_.add(tile_begins);
    const auto rounds_slot = table_.add(schedule.rounds(tiling.shared.stages));
    const auto rows_slot = table_.add(schedule.fragments());
    const auto columns_slot =
        table_.add(columns.fragments(strip_count * tiles, tiling.steps, limbs_));
    const auto halves_slot = table_.add(std::vector<int>(4, 1 << (y.precision - 1)));
    table_.upload();

    params_.grid = {gpu::Divisor(strip_count), gpu::Divisor(schedule.bands())};
    params_.warps_log2 = std::countr_zero(static_cast<unsigned>(tiling.warps));
    // Enlarging is bound by its stores, and only starts later for a prefetch.
    params_.prefetched_rows = y.footprint(0, y.size()).count > y.size() ? 2 * kSlabRows : 0;
    params_.steps = tiling.steps;
    params_.tiles_log2 = std::countr_zero(static_cast<unsigned>(tiles));
    params_.precision = y.precision;
    params_.halves = table_[halves_slot];
    params_.strips = table_[strips_slot];
    params_.tile_begins = table_[begins_slot];
    params_.column_weights = table_[columns_slot];
    params_.rounds = table_[rounds_slot];
    params_.rounds_per_band = schedule.rounds_per_band();
    params_.row_weights = table_[rows_slot];
    params_.shared = tiling.shared;
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format(
        "gpu resize: tensor cores, {} limbs, {} steps, {} strips by {} bands, {} warps, {} stages",
        limbs_, params_.steps, params_.grid.columns.value(), params_.grid.rows.value(),
        1 << params_.warps_log2, params_.shared.stages);
  }

  [[nodiscard]] bool takes_lists() const override { return true; }

  void run(ContextState& state, const ResizeJob& job) const override {
    const Batch input = job.images.front().route.input();
    Params params = params_;
    params.source = is_planar(input) ? split_channels(input) : input;
    params.target = job.images.front().route.output();
    params.readable = extent_of(params.source);
    params.source_aligned = rows_aligned(params.source, kChunkBytes);
    params.finishes = !job.is_plain;
    params.target_aligned = params.finishes || rows_aligned(params.target, kChunkBytes);
    params.load = job.load;
    params.store = job.store;
    std::vector<Addresses> list;
    list.reserve(job.images.size());
    for (const RoutedRecipe& image : job.images) {
      const Batch output = image.route.output();
      list.push_back({image.route.input().data, output.data, output.pixel_stride});
      params.source_aligned &= gpu::misalignment(list.back().source, kChunkBytes) == 0;
    }
    if (list.size() > 1) params.source.images = static_cast<int>(list.size());
    ParameterBuffer buffer(state);
    params.images = buffer.upload_with_list<Addresses>(list);
    launch(state.queue(), variant_, limbs_, params);
  }

 private:
  int variant_;
  int limbs_;
  Params params_{};
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout,
                                               FixedWeights x, FixedWeights y) {
  raise_precision(x, y.precision);
  raise_precision(y, x.precision);
  // Fragments take 200 bytes or more for each byte of a row, which only pays over many rows.
  constexpr std::int64_t kMaxColumnBytes = 32 << 20;
  const int limbs = fits_16_bits(x) && fits_16_bits(y) ? 2 : 3;
  const Columns columns(x, layout.channels);
  const std::int64_t column_bytes =
      std::int64_t{columns.tiles()} * columns.steps() * limbs * kWarpSize * kChunkBytes;
  if (column_bytes > kMaxColumnBytes) return nullptr;
  const bool convex = is_convex(x) && is_convex(y) && y.precision <= 8 * limbs;
  const std::optional<Tiling> tiling = choose_tiling(queue.limits(), limbs, convex, columns, y);
  if (!tiling) return nullptr;
  if (kVariants[tiling->variant].convex) {
    fill_limbs(x, limbs);
    fill_limbs(y, limbs);
  }
  return std::make_unique<TensorPlan>(queue, layout, *tiling, columns, y);
}

}  // namespace subtexel::detail
