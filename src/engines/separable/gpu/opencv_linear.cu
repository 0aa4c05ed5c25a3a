// OpenCV's 8-bit linear resize. An output pixel reads four, so threads share nothing.
#include "engines/separable/gpu/general_io.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

template <int Channels, class Source>
struct OpencvLinearResize {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = Source::kMinBlocks;
  using Params = general::Params;

  static SUBTEXEL_DEVICE TapPair pair_of(const AxisTable<std::int32_t>& table, int output) {
    const Interval window = table.window(output);
    return {{window.first, window.end() - 1}, {table.weight(output, 0), table.weight(output, 1)}};
  }

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Thread thread(params);
    const Entry& image = thread.image;
    if (thread.pixel.column >= image.x.size || thread.pixel.row >= image.y.size) return;
    const TapPair x = pair_of(image.x.in(params.tables), thread.pixel.column);
    const TapPair y = pair_of(image.y.in(params.tables), thread.pixel.row);
    const Source source(params.load, image.route, thread.pixel.item);
    int taps[4][Channels];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < 4; ++tap) source.read(x.index[tap % 2], y.index[tap / 2], taps[tap]);
    int values[Channels];
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      values[c] = blend_rows(y, blend_columns(x, taps[0][c], taps[1][c]),
                             blend_columns(x, taps[2][c], taps[3][c]));
    }
    store_finished<std::uint8_t>(params.store, image.route, thread.pixel, values);
  }
};

}  // namespace

void launch_opencv_linear(Queue& queue, const Params& params) {
  with_byte_kernel<OpencvLinearResize>(
      params, [&](auto kernel) { launch<decltype(kernel)>(queue, params.shape(0), params); });
}

}  // namespace subtexel::detail::general
