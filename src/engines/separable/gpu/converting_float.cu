// The floating-point resize for a load that has to compute its pixels, such as by a colour
// conversion. A warp owns 32 pixels of an output row, one for each lane. It filters 32 source
// columns at a time vertically into shared memory. Each lane then adds the columns that lie in its
// own horizontal window.
#include "engines/separable/gpu/float_sums.hpp"
#include "engines/separable/gpu/general_io.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

template <class T>
struct ConvertingFloatResize {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 2;
  using Params = general::Params;
  using Pixel = Vector<float, 4>;

  struct Sums : FloatSums<4, true> {
    SUBTEXEL_DEVICE void add(const AxisTable<std::int32_t>& table, int output, int tap,
                             const Pixel& pixel) {
      const float weight = float_with_bits(static_cast<unsigned>(table.weight(output, tap)));
      SUBTEXEL_UNROLL
      for (int c = 0; c < 4; ++c) this->block[c] = fmaf(weight, pixel.at[c], this->block[c]);
      this->after(tap + 1);
    }

    [[nodiscard]] SUBTEXEL_DEVICE Pixel pixel() const {
      return {{this->total(0), this->total(1), this->total(2), this->total(3)}};
    }
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Thread thread(params);
    const Tile& pixel = thread.pixel;
    const AxisTable<std::int32_t> across = thread.image.x.in(params.tables);
    const AxisTable<std::int32_t> down = thread.image.y.in(params.tables);
    const int left = pixel.column - thread.column;
    if (left >= across.size || pixel.row >= down.size) return;
    const Interval columns = across.footprint(left, lesser(left + kWarpSize, across.size));
    const Interval own = pixel.column < across.size ? across.window(pixel.column) : Interval{0, 0};
    const Interval rows = down.window(pixel.row);
    const ConvertedPixels<T> source(params.load, thread.image.route, pixel.item);
    const auto place = [&](int lane) { return (thread.row * kWarpSize + lane) * kChunkBytes; };

    Sums sums;
    for (int first = columns.first; first < columns.end(); first += kWarpSize) {
      Sums column;
      SUBTEXEL_NO_UNROLL
      for (int tap = 0; tap < rows.count && first + thread.column < columns.end(); ++tap) {
        Pixel read;
        source.read(first + thread.column, rows.first + tap, read.at);
        column.add(down, pixel.row, tap, read);
      }
      sync_warp();
      store_shared(place(thread.column), column.pixel());
      sync_warp();
      SUBTEXEL_NO_UNROLL
      for (int x = greater(first, own.first); x < lesser(first + kWarpSize, own.end()); ++x)
        sums.add(across, pixel.column, x - own.first, load_shared<Pixel>(place(x - first)));
    }
    const auto total = [&](int c) {
      return params.has_headroom ? without_headroom(sums.total(c)) : sums.total(c);
    };
    const float totals[1][4] = {{total(0), total(1), total(2), total(3)}};
    if (own.count > 0) store_finished<T>(params.store, thread.image.route, pixel, totals);
  }
};

}  // namespace

void launch_converting_float(Queue& queue, const Params& params) {
  with_element(params.images.first.route.source.main.type, [&](auto element) {
    launch<ConvertingFloatResize<decltype(element)>>(
        queue, {params.grid.blocks(params.items), kThreads, kThreads * kChunkBytes}, params);
  });
}

}  // namespace subtexel::detail::general
