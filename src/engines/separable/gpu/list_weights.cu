// Weight tables for a list of sizes, built where they are used: the host would take longer over
// them than the GPU takes over the pixels. A thread has one output pixel of one axis.
#include "engines/separable/gpu/general.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

struct BuildWeights {
  static constexpr int kMaxThreads = 64;
  static constexpr int kMinBlocks = 8;
  struct Params {
    Filter filter;
    const AxisOrder* orders;
    std::byte* tables;
    Divisor blocks_per_axis;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [axis, block] = params.blocks_per_axis.divide(static_cast<int>(block_index()));
    const AxisOrder order = load_at(params.orders, axis);
    const int output = block * kMaxThreads + thread_index();
    if (output >= order.place.size) return;
    const int index = order.offset + output;
    const Interval window = order.convolution.window(index);
    const auto weight = [&](int tap) {
      const double distance = order.convolution.distance(index, window.first + tap);
      if (params.filter == Filter::box) return box_weight(distance);
      return params.filter == Filter::linear ? triangle_weight(distance)
                                             : keys_weight<-2>(distance);
    };
    double sum = 0;
    for (int tap = 0; tap < window.count; ++tap) sum += weight(tap);
    store(reinterpret_cast<Interval*>(params.tables + order.place.windows) + output, window);
    auto* target = reinterpret_cast<std::int32_t*>(params.tables + order.place.weights) + output;
    for (int tap = 0; tap < window.count; ++tap, target += order.place.size)
      store(target, rounded_weight(weight(tap) / (sum == 0 ? 1 : sum), 1 << kPillowPrecision));
  }
};

}  // namespace

void launch_weights(Queue& queue, Filter filter, const AxisOrder* orders, std::int64_t count,
                    int longest, std::byte* tables) {
  const int blocks = divide_up(longest, BuildWeights::kMaxThreads);
  launch<BuildWeights>(queue, {count * blocks, BuildWeights::kMaxThreads},
                       {filter, orders, tables, Divisor(blocks)});
}

}  // namespace subtexel::detail::general
