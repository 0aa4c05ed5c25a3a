// The 8-bit resize for the cases that the tensor-core kernel does not take: any strides and loads,
// Pillow's premultiplied alpha, and windows that are very long or that skip most of the source.
//
// A block owns a tile of output pixels, one for each thread. It walks down the source rows under
// the tile, a few at a time. All threads filter those rows horizontally into shared memory, as
// bytes. Each thread then adds the rows that lie in its own vertical window to its pixel.
#include "engines/separable/gpu/general_io.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

constexpr int kSharedPixels = 2048;

template <int Channels, class Source>
struct FixedResize {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = Source::kMinBlocks;
  using Params = general::Params;
  using Pixel = Vector<std::uint8_t, 4>;
  using Weights = AxisTable<std::int32_t>;

  struct Sums {
    int channel[Channels];
    int precision;

    SUBTEXEL_DEVICE explicit Sums(int bits) : precision(bits) {
      SUBTEXEL_UNROLL
      for (int& sum : channel) sum = 1 << (precision - 1);
    }

    [[nodiscard]] SUBTEXEL_DEVICE int byte(int c) const {
      return clamped_byte(channel[c] >> precision);
    }
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Thread thread(params);
    const Tile& pixel = thread.pixel;
    const Weights across = thread.image.x.in(params.tables);
    const Weights down = thread.image.y.in(params.tables);
    const int top = pixel.row - thread.row;
    if (top >= down.size) return;
    const int width = params.tile_width.value();
    const bool in_columns = pixel.column < across.size;
    const bool owns_pixel = in_columns && thread.row < params.tile_height && pixel.row < down.size;
    const Interval rows = down.footprint(top, lesser(top + params.tile_height, down.size));
    const Interval own_rows = owns_pixel ? down.window(pixel.row) : Interval{0, 0};
    const Interval own_columns = in_columns ? across.window(pixel.column) : Interval{0, 0};
    const int stretch = params.tile_width.divide(kSharedPixels).quotient;
    const int rows_at_once = params.tile_width.divide(kThreads).quotient;
    const Source source(params.load, thread.image.route, pixel.item);
    const Sums start(thread.image.x.precision);

    Sums sums(thread.image.y.precision);
    for (int first = rows.first; first < rows.end(); first += stretch) {
      const int end = lesser(first + stretch, rows.end());
      const auto place = [&](int y) { return ((y - first) * width + thread.column) * 4; };
      if (first != rows.first) sync_block();
      SUBTEXEL_NO_UNROLL
      for (int y = first + thread.row; in_columns && y < end; y += rows_at_once) {
        Sums row = start;
        add_row(params, source, across, own_columns, {pixel.column, y, 0}, row);
        Pixel between{};
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) between.at[c] = static_cast<std::uint8_t>(row.byte(c));
        store_shared(place(y), between);
      }
      sync_block();
      for (int y = greater(first, own_rows.first); y < lesser(end, own_rows.end()); ++y) {
        const auto between = load_shared<Pixel>(place(y));
        const int weight = down.weight(pixel.row, y - own_rows.first);
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) sums.channel[c] += weight * between.at[c];
      }
    }
    if (owns_pixel) store_pixel(params, thread, sums);
  }

  // Adds the horizontal taps of output column `at.column`, in source row `at.row`, to `sums`.
  static SUBTEXEL_DEVICE void add_row(const Params& params, const Source& source,
                                      const Weights& across, Interval window, const Tile& at,
                                      Sums& sums) {
    for (int tap = 0; tap < window.count; ++tap) {
      const int weight = across.weight(at.column, tap);
      int values[Channels];
      source.read(window.first + tap, at.row, values);
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const bool weighted = Channels % 2 == 0 && c < Channels - 1 && params.premultiply;
        sums.channel[c] +=
            weight * (weighted ? premultiply_bytes(values[c], values[Channels - 1]) : values[c]);
      }
    }
  }

  static SUBTEXEL_DEVICE void store_pixel(const Params& params, const Thread& thread,
                                          const Sums& sums) {
    int values[1][Channels];
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const bool weighted = Channels % 2 == 0 && c < Channels - 1 && params.premultiply;
      values[0][c] =
          weighted ? unpremultiply_bytes(sums.byte(c), sums.byte(Channels - 1)) : sums.byte(c);
    }
    store_finished<std::uint8_t>(params.store, thread.image.route, thread.pixel, values);
  }
};

}  // namespace

void launch_fixed(Queue& queue, const Params& params) {
  with_byte_kernel<FixedResize>(params, [&](auto kernel) {
    launch<decltype(kernel)>(queue, {params.grid.blocks(params.items), kThreads, kSharedPixels * 4},
                             params);
  });
}

}  // namespace subtexel::detail::general
