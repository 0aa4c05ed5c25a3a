// Builds the weight tables of a list on the GPU. Each block works on one axis, and each thread on
// one output pixel, for which it repeats the arithmetic of fixed_weights() exactly.
#include "engines/separable/gpu/list_weights.hpp"

#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

/// The rounded weights of one output, tap after tap.
class OutputWeights {
 public:
  SUBTEXEL_DEVICE OutputWeights(const AxisOrder& order, const double* bells, int output)
      : order_(order),
        bell_(bells + order.bell),
        index_(order.offset + output),
        window_(order.convolution.window(index_)),
        keeper_{static_cast<double>(1 << order.precision)} {
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < window_.count; ++tap) {
      const double weight = unscaled(tap);
      if (tap < kKept) kept_[tap] = weight;
      sum_ += weight;
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE Interval window() const {
    return {window_.first + order_.lead, window_.count};
  }

  SUBTEXEL_DEVICE int next() {
    const double exact = (tap_ < kKept ? kept_[tap_] : unscaled(tap_)) / (sum_ == 0 ? 1 : sum_);
    ++tap_;
    const int weight = order_.keeps_sum
                           ? static_cast<int>(keeper_.next(exact, tap_ == window_.count))
                           : rounded_weight(exact, keeper_.scale);
    return (order_.blur_taps > 0 ? lesser<int>(weight, INT16_MAX) : weight) *
           (1 << order_.raised_by);
  }

 private:
  // The first weights are kept from the constructor's sum. Later ones are computed again.
  static constexpr int kKept = 24;

  // A tap of a Gaussian that is outside the image adds to the pixel that the border puts there.
  [[nodiscard]] SUBTEXEL_DEVICE double unscaled(int tap) const {
    const int pixel = window_.first + tap;
    if (order_.blur_taps == 0)
      return order_.shape.weight(order_.convolution.distance(index_, pixel));
    if (window_.count == order_.blur_taps) return load_at(bell_, tap);
    double sum = 0;
    SUBTEXEL_NO_UNROLL
    for (int i = 0; i < order_.blur_taps; ++i) {
      const int under = index_ - order_.blur_taps / 2 + i;
      if (bordered(under, order_.convolution.source_size, order_.border) == pixel)
        sum += load_at(bell_, i);
    }
    return sum;
  }

  const AxisOrder& order_;
  const double* bell_;
  int index_;
  Interval window_;
  SumKeeper keeper_;
  double kept_[kKept];
  double sum_ = 0;
  int tap_ = 0;
};

struct BuildWeights {
  static constexpr int kMaxThreads = 64;
  static constexpr int kMinBlocks = 12;
  /// Each group of outputs gathers the limbs of a step in shared memory.
  static constexpr int kStepBytes = tensor::kMaxLimbs * tensor::kLimbBytes;
  static constexpr int kSharedBytes = kMaxThreads / tensor::kGroup * kStepBytes;
  struct Params {
    const AxisOrder* orders;
    const double* bells;
    std::byte* tables;
    Divisor blocks_per_axis;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using enum AxisOrder::Form;
    const auto [axis, block] = params.blocks_per_axis.divide(static_cast<int>(block_index()));
    const AxisOrder order = params.orders[axis];
    const int output = block * kMaxThreads + thread_index();
    if (order.form == limbs_across || order.form == limbs_down) {
      if (output - lane_index() < order.table.size) write_limbs(params, order, output);
      return;
    }
    if (output >= order.table.size) return;
    std::byte* windows = params.tables + order.table.spans;
    if (order.form == opencv_pairs)
      return store(windows + output * sizeof(TapPair), order.opencv.pair(order.offset + output));
    OutputWeights weights(order, params.bells, output);
    const Interval window = weights.window();
    if (order.form == pairs) {
      const int first = weights.next();
      const int second = window.count > 1 ? weights.next() : 0;
      return store(
          windows + output * sizeof(TapPair),
          TapPair{{window.first, window.first + (second != 0 ? 1 : 0)},
                  {pair_weight(first, order.precision), pair_weight(second, order.precision)}});
    }
    store(windows + output * sizeof(Interval), window);
    auto* target = reinterpret_cast<std::int32_t*>(params.tables + order.table.limbs) + output;
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < window.count; ++tap, target += order.table.size)
      store(target, weights.next());
  }

  // Writes a LimbTable, with half a warp for each group of outputs. All lanes of a warp call this,
  // and those past the last output contribute only zeros.
  static SUBTEXEL_DEVICE void write_limbs(const Params& params, const AxisOrder& order,
                                          int output) {
    using namespace tensor;
    const Direction direction =
        order.form == AxisOrder::Form::limbs_across ? Direction::across : Direction::down;
    const int last = order.table.size - 1;
    OutputWeights weights(order, params.bells, lesser(output, last));
    const Interval window = weights.window();
    const auto of_lane = [](int value, int lane) {
      return static_cast<int>(from_lane(static_cast<std::uint32_t>(value), lane));
    };
    const Interval span = span_of(of_lane(window.first, lane_index() & -kGroup),
                                  of_lane(window.end(), lane_index() | (kGroup - 1)));
    const int group = output / kGroup;
    const int member = output % kGroup;
    const bool has_group = output - member <= last;
    if (has_group && member == 0)
      store(params.tables + order.table.spans + group * sizeof(Interval), span);
    std::byte* target =
        params.tables + order.table.limbs + order.table.bytes_before(group, order.limbs);
    const int gathered = thread_index() / kGroup * kStepBytes;
    const int end = output <= last ? window.end() : 0;
    SUBTEXEL_NO_UNROLL
    for (int step = 0; step < order.table.steps; ++step, target += order.limbs * kLimbBytes) {
      const int start = span.first + step * kStepPixels;
      SUBTEXEL_UNROLL
      for (int byte = 0; byte < kStepBytes; byte += kGroup * kChunkBytes)
        store_shared(gathered + byte + member * kChunkBytes, Chunk{});
      sync_warp();
      SUBTEXEL_NO_UNROLL
      for (int pixel = greater(start, window.first); pixel < lesser(start + kStepPixels, end);
           ++pixel) {
        const int weight = weights.next();
        const int place = gathered + place_in_limb(direction, member, pixel - start);
        SUBTEXEL_UNROLL
        for (int limb = 0; limb < kMaxLimbs; ++limb)
          store_shared(place + limb * kLimbBytes, static_cast<std::uint8_t>(weight >> 8 * limb));
      }
      sync_warp();
      SUBTEXEL_NO_UNROLL
      for (int byte = member * kChunkBytes; has_group && byte < order.limbs * kLimbBytes;
           byte += kGroup * kChunkBytes) {
        store(target + byte, load_shared<Chunk>(gathered + byte));
      }
    }
  }
};

}  // namespace

void launch_weights(Queue& queue, const AxisOrder* orders, const double* bells, std::int64_t count,
                    int longest, std::byte* tables) {
  constexpr int kThreads = BuildWeights::kMaxThreads;
  const int blocks = divide_up(longest, kThreads);
  launch<BuildWeights>(queue, {count * blocks, kThreads, BuildWeights::kSharedBytes},
                       {orders, bells, tables, Divisor(blocks)});
}

}  // namespace subtexel::detail
