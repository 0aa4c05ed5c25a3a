// A cached plan for the tensor-core kernel, with tables from the host.
#include "engines/separable/gpu/tensor_plan.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "engines/separable/convolution.hpp"
#include "engines/separable/plans.hpp"
#include "gpu/tuning.hpp"

namespace subtexel::detail {
namespace {

using namespace tensor;

std::vector<Interval> spans_of(const FixedWeights& weights) {
  std::vector<Interval> spans;
  for (int first = 0; first < weights.size(); first += kGroup) {
    const Interval pixels = weights.footprint(first, std::min(first + kGroup, weights.size()));
    spans.push_back(span_of(pixels.first, pixels.end()));
  }
  return spans;
}

Reach reach_of(const FixedWeights& weights) {
  const std::vector<Interval> spans = spans_of(weights);
  Reach reach{weights.size(), spans.back().end() - spans.front().first};
  for (std::size_t first = 0; first < spans.size(); ++first) {
    for (std::size_t more = 0; more < reach.spans.size(); ++more) {
      const int end = spans[std::min(first + more, spans.size() - 1)].end();
      reach.spans[more] = std::max(reach.spans[more], end - spans[first].first);
    }
  }
  return reach;
}

Reaches reaches_of(const FixedWeights& x, const FixedWeights& y) {
  return {reach_of(x), reach_of(y)};
}

// Cuts an axis's weights into limbs, and adds them to `arrays`. They are first scaled up to
// `precision`, which both passes share. Scaling by a power of two changes no result.
LimbTable add_table(PackedArrays& arrays, const FixedWeights& weights, Direction direction,
                    const Reach& reach, int limbs, int precision) {
  const std::vector<Interval> spans = spans_of(weights);
  LimbTable table{0, 0, weights.size(), reach.steps()};
  std::vector<std::uint8_t> bytes(
      static_cast<std::size_t>(table.bytes_before(table.groups(), limbs)));
  for (int output = 0; output < weights.size(); ++output) {
    std::uint8_t* group = bytes.data() + table.bytes_before(output / kGroup, limbs);
    const Interval window = weights.window(output);
    int pixel = window.first - spans[static_cast<std::size_t>(output / kGroup)].first;
    for (int tap = 0; tap < window.count; ++tap, ++pixel) {
      const int weight = weights.taps(output)[tap] * (1 << (precision - weights.precision));
      for (int limb = 0; limb < limbs; ++limb) {
        group[(pixel / kStepPixels * limbs + limb) * kLimbBytes +
              place_in_limb(direction, output % kGroup, pixel % kStepPixels)] =
            static_cast<std::uint8_t>(weight >> 8 * limb);
      }
    }
  }
  table.spans = static_cast<std::int64_t>(arrays.add(spans).offset);
  table.limbs = static_cast<std::int64_t>(arrays.add(bytes).offset);
  return table;
}

int limbs_for(const FixedWeights& weights, int precision) {
  const auto [least, most] = std::ranges::minmax(weights.values);
  const int scale = 1 << (precision - weights.precision);
  return least * scale >= INT16_MIN && most * scale <= INT16_MAX ? 2 : 3;
}

// The weights of an axis that copies these source pixels unchanged.
FixedWeights copying(Interval pixels) {
  FixedWeights weights{{},
                       1,
                       std::vector(static_cast<std::size_t>(pixels.count), 1 << kShortPrecision),
                       kShortPrecision};
  for (int pixel = pixels.first; pixel < pixels.end(); ++pixel)
    weights.windows.push_back({pixel, 1});
  return weights;
}

FixedWeights moved(FixedWeights weights, int pixels) {
  for (Interval& window : weights.windows) window.first += pixels;
  return weights;
}

/// The tables of one launch.
struct Pass {
  Pass(PackedArrays& arrays, const FixedWeights& x, const FixedWeights& y)
      : reaches(reaches_of(x, y)) {
    const int precision = std::max(x.precision, y.precision);
    variant =
        variant_for(reaches.across, std::max(limbs_for(x, precision), limbs_for(y, precision)));
    const int limbs = kVariants[variant].limbs;
    tables = {add_table(arrays, x, Direction::across, reaches.across, limbs, precision),
              add_table(arrays, y, Direction::down, reaches.down, limbs, precision), precision};
  }

  /// tiling_for() takes longer than a launch, so its last answer is cached. That needs no lock,
  /// since only one thread uses a plan at a time.
  const Tiling& tiling(const gpu::Limits& limits, int channels, std::int64_t items) const {
    if (items != last_items_) last_tiling_ = tiling_for(limits, reaches, variant, channels, items);
    last_items_ = items;
    return last_tiling_;
  }

  Reaches reaches;
  int variant = 0;
  Tables tables{};

 private:
  mutable std::int64_t last_items_ = 0;
  mutable Tiling last_tiling_{};
};

class TensorPlan final : public GpuResizePlan {
 public:
  TensorPlan(gpu::Queue& queue, const FixedWeights& x, const FixedWeights& y)
      : GpuResizePlan(queue), whole_(table_, x, y) {
    constexpr int kLongWindow = 15;
    const Interval rows = y.footprint(0, y.size());
    if (y.max_taps >= kLongWindow && rows.count > 2 * y.size() && rows.count <= kLongestSide) {
      halves_ = {Pass(table_, x, copying(rows)),
                 Pass(table_, moved(y, -rows.first), copying({0, x.size()}))};
      tall_bands_ = divide_up(rows.count, 4 * y.max_taps);
    }
    table_.upload();
  }

  [[nodiscard]] std::string describe() const override {
    return fmt::format("gpu resize: tensor cores, {} limbs, {} by {} steps",
                       kVariants[whole_.variant].limbs, whole_.tables.across.steps,
                       whole_.tables.down.steps);
  }

  void run(ContextState& state, const ResizeJob& job) const override {
    if (!needs_two_launches(state.queue().limits(), job)) return run_pass(state, whole_, job);
    // The image between the launches is transposed, so that both do their filtering in the kernel's
    // horizontal pass. A warp then covers a long window in steps of 32 pixels, not slab by slab.
    RoutedRecipe across = job.images.front();
    Batch shape = transposed(across.route.target);
    shape.type = Type::uint8;
    shape.element_size = 1;
    shape.channels = reading_of(across.route, job.load).value().channels;
    shape.width = round_up(halves_.front().tables.down.size, kGroup);
    const Temporary middle(state, shape);
    RoutedRecipe down = across;
    across.route.target = transposed(middle.batch());
    down.route.target = transposed(down.route.target);
    down.route.source = {middle.batch()};
    down.route.crop = {0, 0, shape.width, shape.height};
    // The channels stay in the source's order until the last store.
    Load unordered = job.load;
    unordered.conversion.swap = false;
    run_pass(state, halves_.front(), {{&across, 1}, unordered, job.store});
    run_pass(state, halves_.back(), {{&down, 1}, job.load, job.store});
  }

 private:
  // Neighbouring bands both filter the source rows that they share, which is cheap only if a band
  // is several windows tall. With long windows and a small result, such bands are too few to fill
  // the GPU, so each pass gets a launch of its own.
  [[nodiscard]] bool needs_two_launches(const gpu::Limits& limits, const ResizeJob& job) const {
    const std::int64_t warps = job.images.front().route.target.count() * tall_bands_ *
                               divide_up(whole_.tables.across.size, kGroup);
    const gpu::Tuning& tuning = gpu::tuning_for(limits);
    const int least = kVariants[whole_.variant].steps_in_registers > 0
                          ? tuning.least_warps_holding_weights
                          : tuning.least_warps_reading_weights;
    return !halves_.empty() && job.images.size() == 1 &&
           warps < std::int64_t{least} * limits.multiprocessors;
  }

  void run_pass(ContextState& state, const Pass& pass, const ResizeJob& job) const {
    const Route& first = job.images.front().route;
    const Reading reading = reading_of(first, job.load).value();
    Launch launch(pass.tiling(state.queue().limits(), reading.channels,
                              first.target.count() * std::ssize(job.images)),
                  reading.packing, job.load, job.store);
    for (const RoutedRecipe& image : job.images)
      launch.add(image.route, pass.tables, pass.reaches.across);
    ParameterBuffer buffer(state);
    launch.upload(buffer);
    launch.run(state.queue(), table_.data(), false);
  }

  Pass whole_;
  std::vector<Pass> halves_;  // one for each axis, or none
  int tall_bands_ = 0;
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_tensor(gpu::Queue& queue, const Layout& layout,
                                               FixedWeights x, const FixedWeights& y) {
  x = moved(std::move(x), layout.reading->lead);
  if (!fits(queue.limits(), reaches_of(x, y), layout.reading->channels)) {
    return nullptr;
  }
  return std::make_unique<TensorPlan>(queue, x, y);
}

}  // namespace subtexel::detail
