// The floating-point resizes that have two taps along each axis: a linear one that enlarges, or has
// no antialiasing. A warp owns a tile, and each thread goes down a few columns of elements in it.
// The two source rows under an output stay in registers, since an enlargement needs them again.
#include "base/element.hpp"
#include "engines/separable/gpu/general.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

/// Blends two taps. A window of one tap skips `second`, since 0 times an infinity would give NaN.
SUBTEXEL_DEVICE float weigh(const FloatPair& taps, float first, float second) {
  const float sum = fmaf(taps.weight[0], first, 0);
  return taps.index[0] == taps.index[1] ? sum : fmaf(taps.weight[1], second, sum);
}

template <class T>
class FloatPairResize {
 public:
  static constexpr int kMaxThreads = kPairWarps * kWarpSize;
  static constexpr int kMinBlocks = 7;
  using AwaitsItself = void;
  using Params = general::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    params.lookahead.request();
    const Tile tile = params.grid.tile(static_cast<int>(block_index()) * kPairWarps + warp_index());
    if (tile.item >= params.items) return;
    const Item item(params, tile.item);
    const Entry& entry = item.entry;
    const int top = tile.row * params.tile_height;
    const int bottom = lesser(top + params.tile_height, entry.y.size);
    const int first = tile.column * kWarpSize * kFloatPairColumns + lane_index();
    const int elements = entry.x.size * params.units_in_pixel.value() - first;
    if (elements <= 0 || top >= bottom) return;

    // A thread's columns are a warp's width apart, so that each load and store is coalesced. Their
    // indices are turned from pixels into bytes.
    FloatPair columns[kFloatPairColumns];
    SUBTEXEL_UNROLL
    for (int i = 0; i < kFloatPairColumns; ++i) {
      const auto [x, c] = params.units_in_pixel.divide(first + lesser(i * kWarpSize, elements - 1));
      columns[i] = entry.x.window<FloatPair>(params.tables, x);
      SUBTEXEL_UNROLL
      for (int& index : columns[i].index)
        index = (index * params.units_in_pixel.value() + c) * int{sizeof(T)};
    }
    const std::uint8_t* source = item.origin(entry.route.source.main);
    const std::int64_t source_stride = entry.route.source.main.row_stride;
    const std::int64_t target_stride = entry.route.target.row_stride;
    std::uint8_t* target =
        item.origin(entry.route.target) + top * target_stride + unsigned(first) * sizeof(T);
    const auto* windows =
        in_registers(reinterpret_cast<const FloatPair*>(params.tables + entry.y.windows));
    FloatPair ahead = load_at(windows, top);
    await_earlier_kernels();

    Row upper{};
    Row lower{};
    const auto read = [&](int y) {
      return Elements::at(in_registers(source + unsigned(y) * source_stride), y, columns);
    };
    SUBTEXEL_NO_UNROLL
    for (int y = top; y < bottom; target = in_registers(target + target_stride)) {
      const FloatPair rows = ahead;
      if (++y < bottom) ahead = load<FloatPair>(windows + unsigned(y));
      if (rows.index[0] != upper.y || rows.index[1] != lower.y) {
        const Elements below = read(rows.index[1]);
        if (rows.index[0] != lower.y) lower = read(rows.index[0]).converted();
        upper = lower;
        lower = below.converted();
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kFloatPairColumns; ++i) {
        float value = weigh(columns[i], weigh(rows, upper.at[i][0], lower.at[i][0]),
                            weigh(rows, upper.at[i][1], lower.at[i][1]));
        if (std::is_same_v<T, float> && params.has_headroom) value = without_headroom(value);
        if (i * kWarpSize < elements)
          store(target + i * kWarpSize * sizeof(T), from_float<T>(value));
      }
    }
  }

 private:
  /// Both taps of each column, in source row `y`.
  struct Row {
    int y = -1;
    float at[kFloatPairColumns][2] = {};
  };

  /// A Row before its conversion to float. Converting later lets two rows' loads overlap.
  struct Elements {
    static SUBTEXEL_DEVICE Elements at(const std::uint8_t* line, int y,
                                       const FloatPair (&columns)[kFloatPairColumns]) {
      Elements elements{y, {}};
      SUBTEXEL_UNROLL
      for (int i = 0; i < 2 * kFloatPairColumns; ++i)
        elements.taps[i] = load<T>(line + unsigned(columns[i / 2].index[i % 2]));
      return elements;
    }

    [[nodiscard]] SUBTEXEL_DEVICE Row converted() const {
      Row row{y};
      SUBTEXEL_UNROLL
      for (int i = 0; i < 2 * kFloatPairColumns; ++i) row.at[i / 2][i % 2] = to_float(taps[i]);
      return row;
    }

    int y;
    T taps[2 * kFloatPairColumns];
  };
};

}  // namespace

void launch_float_pairs(Queue& queue, const Params& params) {
  with_element<TypeSet::filter>(params.images.first.route.source.main.type, [&](auto element) {
    using Pairs = FloatPairResize<decltype(element)>;
    launch<Pairs>(queue,
                  {divide_up(params.grid.blocks(params.items), kPairWarps), Pairs::kMaxThreads},
                  params);
  });
}

}  // namespace subtexel::detail::general
