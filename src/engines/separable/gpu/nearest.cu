// The nearest-neighbour resize, which only moves memory. Pixels move in units of 1, 2, 4 or 8
// bytes, the widest that their size and alignment allow. A warp owns a tile of kNearestRows rows.
// In each row, a thread gathers the `Units` neighbouring units that make one store. So it looks up
// its source columns once, and has the loads of all its rows in flight together.
#include "engines/separable/gpu/general.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

template <int UnitBytes, int Units>
struct NearestResize {
  static constexpr int kMaxThreads = 128;
  static constexpr int kMinBlocks = 8;
  static constexpr int kWarps = kMaxThreads / kWarpSize;
  using AwaitsItself = void;
  using Params = general::Params;
  using Piece = Unit<UnitBytes>;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Tile tile = params.grid.tile(static_cast<int>(block_index()) * kWarps + warp_index());
    if (tile.item >= params.items) return;
    const Item item(params, tile.item);
    const Entry& entry = item.entry;
    const Batch& source = entry.route.source.main;
    const Batch& target = entry.route.target;
    const int first_unit = (tile.column * kWarpSize + lane_index()) * Units;
    const int units = lesser(Units, entry.x.size * params.units_in_pixel.value() - first_unit);
    const int top = tile.row * kNearestRows;
    const int rows = entry.y.size - top;
    if (rows <= 0) return;

    // Units that are wider than an element lie side by side.
    const auto offset = [&](const Batch& batch, int x, int unit) {
      return x * batch.pixel_stride +
             unit * (UnitBytes > batch.element_size ? UnitBytes : batch.channel_stride);
    };
    std::int64_t columns[Units];
    SUBTEXEL_UNROLL
    for (int i = 0; i < Units; ++i) {
      const auto [x, unit] = params.units_in_pixel.divide(first_unit + lesser(i, units - 1));
      columns[i] = offset(source, entry.x.window<int>(params.tables, x), unit);
    }
    // Lane r looks up the source address of the tile's row r, and shuffles share it with the warp.
    const int own_row = top + lesser(lane_index() & (kNearestRows - 1), rows - 1);
    const int own_source_row = entry.y.window<int>(params.tables, own_row);
    const auto own_line = reinterpret<Vector<std::uint32_t, 2>>(
        item.origin(source) + unsigned(own_source_row) * source.row_stride);
    const std::uint8_t* lines[kNearestRows];
    SUBTEXEL_UNROLL
    for (int row = 0; row < kNearestRows; ++row) {
      lines[row] = reinterpret<const std::uint8_t*>(Vector<std::uint32_t, 2>{
          {from_lane(own_line.at[0], row), from_lane(own_line.at[1], row)}});
    }
    const std::int64_t target_stride = target.row_stride;
    const auto [x, unit] = params.units_in_pixel.divide(first_unit);
    std::uint8_t* to = item.origin(target) + top * target_stride + offset(target, x, unit);
    prefetch_line(reinterpret<const std::uint8_t*>(own_line) + columns[0]);
    await_earlier_kernels();

    Vector<Piece, Units> pieces[kNearestRows];
    if (can_pick_from_words(source, own_source_row, columns)) {
      pick_from_words(lines, columns, pieces);
    } else {
      SUBTEXEL_UNROLL
      for (int row = 0; row < kNearestRows; ++row) {
        SUBTEXEL_UNROLL
        for (int i = 0; i < Units; ++i) pieces[row].at[i] = load<Piece>(lines[row] + columns[i]);
      }
    }
    const auto for_each_row = [&](const auto& store_row) {
      SUBTEXEL_UNROLL
      for (int row = 0; row < kNearestRows; ++row, to += target_stride) {
        if (row < rows) store_row(pieces[row]);
      }
    };
    if (units == Units) return for_each_row([&](const auto& all) { store(to, all); });
    if (units <= 0) return;
    for_each_row([&](const auto& some) {
      SUBTEXEL_UNROLL
      for (int i = 0; i + 1 < Units; ++i) {
        if (i < units) store(to + i * UnitBytes, some.at[i]);
      }
    });
  }

  // Whether the warp can replace four byte loads by two aligned word loads and a permute. Each
  // thread's four source bytes must lie within five consecutive ones. The words may reach outside
  // the row, so the image's first and last rows are excluded. All lanes call this.
  static SUBTEXEL_DEVICE bool can_pick_from_words(const Batch& source, int row,
                                                  const std::int64_t (&columns)[Units]) {
    if (Units != 4) return false;
    bool can = source.row_stride >= 4 && row > 0 && row < source.height - 1;
    SUBTEXEL_UNROLL
    for (const std::int64_t column : columns)
      can &= static_cast<std::uint64_t>(column - columns[0]) <= 4;
    return warp_votes(!can) == 0;
  }

  static SUBTEXEL_DEVICE void pick_from_words(const std::uint8_t* const (&lines)[kNearestRows],
                                              const std::int64_t (&columns)[Units],
                                              Vector<Piece, Units> (&pieces)[kNearestRows]) {
    if constexpr (Units == 4) {
      std::uint32_t selector = 0;
      int reach = 0;
      SUBTEXEL_UNROLL
      for (int i = 1; i < Units; ++i) {
        const auto distance = static_cast<int>(columns[i] - columns[0]);
        selector |= unsigned(distance) << 4 * i;
        reach = greater(reach, distance);
      }
      SUBTEXEL_UNROLL
      for (int row = 0; row < kNearestRows; ++row) {
        const std::uint8_t* first = lines[row] + columns[0];
        pieces[row] = reinterpret<Vector<Piece, Units>>(
            permute_bytes(load<std::uint32_t>(aligned_down(first, 4)),
                          load<std::uint32_t>(aligned_down(first + unsigned(reach), 4)),
                          selector + unsigned(misalignment(first, 4)) * 0x1111));
      }
    }
  }
};

template <int UnitBytes, int Units>
void launch_nearest_as(Queue& queue, const Params& params) {
  using Kernel = NearestResize<UnitBytes, Units>;
  launch<Kernel>(queue,
                 {divide_up(params.grid.blocks(params.items), Kernel::kWarps), Kernel::kMaxThreads},
                 params);
}

}  // namespace

void launch_nearest(Queue& queue, const Params& params) {
  const bool joins = params.units_in_store > 1;
  switch (params.unit_bytes) {
    case 1: return (joins ? launch_nearest_as<1, 4> : launch_nearest_as<1, 1>)(queue, params);
    case 2: return (joins ? launch_nearest_as<2, 2> : launch_nearest_as<2, 1>)(queue, params);
    case 4: return launch_nearest_as<4, 1>(queue, params);
    default: return launch_nearest_as<8, 1>(queue, params);
  }
}

}  // namespace subtexel::detail::general
