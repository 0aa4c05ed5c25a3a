// The general 8-bit resize: any strides, any ratio, and Pillow's alpha.
//
// A block owns a tile of output pixels, one for each thread. It walks down the source rows under
// the tile: threads filter a stretch of them horizontally into shared memory, and then each adds
// those in its own window to its pixel.
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "pixel/colour.hpp"
#include "separable/gpu/axis_table.hpp"
#include "separable/plans.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

constexpr int kThreads = 256;
constexpr int kSharedPixels = 2048;

struct FixedParams {
  Batch source;
  Batch target;
  AxisTable<std::int32_t> x;
  AxisTable<std::int32_t> y;
  int x_precision;
  int y_precision;
  bool premultiply;
  bool unpremultiply;
  Divisor tile_width;
  int tile_height;
  TileGrid grid;
};

template <int Channels>
struct FixedResize {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 5;
  using Params = FixedParams;
  using Pixel = Vector<std::uint8_t, 4>;

  struct Sums {
    int channel[Channels];

    SUBTEXEL_DEVICE explicit Sums(int precision) {
      SUBTEXEL_UNROLL
      for (int& sum : channel) sum = 1 << (precision - 1);
    }

    [[nodiscard]] SUBTEXEL_DEVICE int byte(int c, int precision) const {
      return lesser(greater(channel[c] >> precision, 0), 255);
    }
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile tile = params.grid.tile();
    const int width = params.tile_width.value();
    const auto [row, column] = params.tile_width.divide(thread_index());
    const int top = tile.row * params.tile_height;
    const Tile pixel{tile.column * width + column, top + row, tile.item};
    const bool in_columns = pixel.column < params.target.width;
    const bool owns_pixel =
        in_columns && row < params.tile_height && pixel.row < params.target.height;
    const Window rows =
        params.y.footprint(top, lesser(top + params.tile_height, params.target.height));
    const Window own_rows = owns_pixel ? params.y.window(pixel.row) : Window{0, 0};
    const int stretch = kSharedPixels / width;

    Sums sums(params.y_precision);
    for (int first = rows.first; first < rows.end(); first += stretch) {
      const int end = lesser(first + stretch, rows.end());
      for (int y = first + row; in_columns && y < end; y += kThreads / width) {
        store_shared(((y - first) * width + column) * 4,
                     filter_row(params, {pixel.column, y, tile.item}));
      }
      sync_block();
      for (int y = greater(first, own_rows.first); y < lesser(end, own_rows.end()); ++y) {
        const auto between = load_shared<Pixel>(((y - first) * width + column) * 4);
        const int weight = params.y.weight(pixel.row, y - own_rows.first);
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c) sums.channel[c] += weight * between.at[c];
      }
      sync_block();
    }
    if (owns_pixel) store_pixel(params, pixel, sums);
  }

  // `at` is an output column in a source row.
  static SUBTEXEL_DEVICE Pixel filter_row(const Params& params, const Tile& at) {
    const Window window = params.x.window(at.column);
    const std::uint8_t* source = address_of(params.source, {window.first, at.row, at.item});
    Sums sums(params.x_precision);
    for (int tap = 0; tap < window.count; ++tap, source += params.source.pixel_stride) {
      const int weight = params.x.weight(at.column, tap);
      int values[Channels];
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        values[c] = load<std::uint8_t>(source + c * params.source.channel_stride);
      }
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const bool weighted = Channels % 2 == 0 && c < Channels - 1 && params.premultiply;
        sums.channel[c] +=
            weight * (weighted ? premultiply_bytes(values[c], values[Channels - 1]) : values[c]);
      }
    }
    Pixel pixel{};
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      pixel.at[c] = static_cast<std::uint8_t>(sums.byte(c, params.x_precision));
    }
    return pixel;
  }

  static SUBTEXEL_DEVICE void store_pixel(const Params& params, const Tile& pixel,
                                          const Sums& sums) {
    std::uint8_t* target = address_of(params.target, pixel);
    const int alpha = sums.byte(Channels - 1, params.y_precision);
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      int value = sums.byte(c, params.y_precision);
      if (c < Channels - 1 && params.unpremultiply) value = unpremultiply_bytes(value, alpha);
      store(target + c * params.target.channel_stride, static_cast<std::uint8_t>(value));
    }
  }
};

class FixedPlan final : public GpuResizePlan {
 public:
  FixedPlan(Queue& queue, const Recipe& recipe, const FixedWeights& x, const FixedWeights& y)
      : GpuResizePlan(queue) {
    const StagedAxis columns(table_, x);
    const StagedAxis rows(table_, y);
    table_.upload();
    // Long windows get narrow tiles, so that a small output still has many blocks. Where windows
    // leave rows out, a tile of one row filters none in vain.
    const bool skips_rows = recipe.y.ratio() > y.max_taps;
    const int widest = skips_rows ? kThreads / 2 : (x.max_taps > 64 ? 4 : kWarpSize);
    const int width = lesser(widest, static_cast<int>(std::bit_ceil(unsigned(x.size()))));
    const int height = skips_rows ? 1 : kThreads / width;
    params_.x = columns.in(table_);
    params_.y = rows.in(table_);
    params_.x_precision = x.precision;
    params_.y_precision = y.precision;
    params_.premultiply = recipe.premultiply;
    params_.unpremultiply = recipe.unpremultiply;
    params_.tile_width = Divisor(width);
    params_.tile_height = height;
    params_.grid = {Divisor(divide_up(x.size(), width)), Divisor(divide_up(y.size(), height))};
  }

  [[nodiscard]] std::string_view kernel() const override { return "gpu_resize_fixed"; }

  void run(Queue& queue, const Batch& source, const Batch& target) const override {
    FixedParams params = params_;
    params.source = source;
    params.target = target;
    const LaunchShape shape{params.grid.blocks(target.count()), kThreads, kSharedPixels * 4};
    with_channels(source.channels, [&](auto channels) {
      launch<FixedResize<decltype(channels)::value>>(queue, shape, params);
    });
  }

 private:
  FixedParams params_{};
};

}  // namespace

std::unique_ptr<GpuResizePlan> plan_gpu_fixed(Queue& queue, const Recipe& recipe,
                                              const FixedWeights& x, const FixedWeights& y) {
  return std::make_unique<FixedPlan>(queue, recipe, x, y);
}

}  // namespace subtexel::detail
