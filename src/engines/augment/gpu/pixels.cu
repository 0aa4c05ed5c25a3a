// The steps in which a pixel depends on no other. A block copies its tile to shared memory, and a
// thread changes four pixels there at a time. A table that depends on a histogram is built by an
// earlier launch, with a block for each channel of each image and a thread for each level.
#include <optional>

#include "engines/augment/gpu/tiles.hpp"
#include "gpu/block_sums.hpp"

namespace subtexel::detail::augmenting {
namespace {

using namespace gpu;

constexpr int kPointTilePixels = 8192;

struct PixelChange {
  StepKind kind;
  float factor;
  ColourChange colours;
};

struct LevelTables {
  const std::uint8_t* levels;  ///< null for a change of colours
  int item_stride;
  int channel_stride;
};

struct BuildTable {
  static constexpr int kMaxThreads = kLevels;
  static constexpr int kMinBlocks = 6;
  struct Params {
    ImageList<TiledImage<PixelChange>> images;
    const std::uint32_t* counts;
    std::uint8_t* tables;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const int channels = params.images.first.target.channels;
    const int item = static_cast<int>(block_index()) / channels;
    const PixelChange change = params.images[item].detail;
    const bool of_luma = change.kind == StepKind::contrast;
    const std::uint32_t* counts =
        params.counts + std::int64_t{of_luma ? unsigned(item * channels) : block_index()} * kLevels;
    const auto level = static_cast<std::uint32_t>(thread_index());
    const std::uint32_t count = load_at(counts, level);
    const auto [darker, pixels] = block_sums(count, 0);
    Summary summary{pixels, 0, 0, 0, 0};
    if (of_luma) {
      // The sum of all levels may exceed 32 bits, so the counts are split into halves.
      summary.sum = (std::uint64_t{block_total(level * (count >> 16), 0)} << 16) +
                    block_total(level * (count & 0xFFFF), 0);
    } else {
      // One thread has the lowest level that occurs, and one the highest. The others add 0, so a
      // sum over the block broadcasts both.
      const std::uint32_t lowest = count != 0 && darker == 0 ? level : 0;
      const std::uint32_t highest = count != 0 && darker + count == pixels ? level : 0;
      const std::uint32_t both = block_total(lowest | highest << 8, 0);
      summary = {pixels, byte_of(both, 0), byte_of(both, 1), load_at(counts, both >> 8), 0};
    }
    store(params.tables + std::int64_t{block_index()} * kLevels + level,
          static_cast<std::uint8_t>(
              counted_level(change.kind, change.factor, summary, thread_index(), darker)));
  }
};

template <int Channels>
struct ChangePixels {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 5;
  static constexpr int kTables = tile_bytes(kPointTilePixels, Channels);
  static constexpr int kSharedBytes = kTables + 5 * kLevels;
  using Params = TiledParams<PixelChange, LevelTables>;
  using AwaitsItself = void;
  using Quad = Vector<std::uint32_t, Channels>;

  /// A hue step uses the tables' shared memory for two others: the reciprocals 2^24 / d, rounded
  /// up, which turn divisions into products, and then the values of hue_falls_short().
  struct HueTools {
    static SUBTEXEL_DEVICE void prepare() {
      const int own = thread_index();
      store_shared(kTables + 4 * own, own == 0 ? 0 : divide_up(1 << 24, own));
      store_shared(kTables + 4 * kLevels + own, static_cast<std::uint8_t>(hue_falls_short(own)));
    }
    [[nodiscard]] SUBTEXEL_DEVICE int quotient(int dividend, int divisor) const {
      return static_cast<int>(
          unsigned(dividend) * load_shared<std::uint32_t>(kTables + 4 * divisor) >> 24);
    }
    [[nodiscard]] SUBTEXEL_DEVICE int falls_short(int hue) const {
      return load_shared<std::uint8_t>(kTables + 4 * kLevels + hue);
    }
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const BlockTile<PixelChange> tile(params);
    if (!tile.exists()) return;
    const auto& [source, target, tiles, change] = tile.image;
    prefetch_tile(source, tile.in_batch, tile.area);
    await_earlier_kernels();
    const LevelTables& tables = params.tables;
    if (tables.levels != nullptr && thread_index() < Channels * kLevels / 4) {
      const int c = thread_index() / (kLevels / 4);
      store_shared(
          kTables + 4 * thread_index(),
          load<std::uint32_t>(tables.levels + std::int64_t{tile.item} * tables.item_stride +
                              c * tables.channel_stride + 4 * thread_index() % kLevels));
    }
    if (tables.levels == nullptr && change.colours.is_hue) HueTools::prepare();
    load_rows<Channels, Caching::streaming>(0, tile.height(), tiles.row_chunks,
                                            first_byte(source, tile.in_batch, tile.area),
                                            source.row_stride, readable_of(source, tile.in_batch));
    sync_block();
    const int bytes = tile.height() * tiles.pitch();
    if (tables.levels != nullptr) {
      for_each_quad(bytes, look_up);
    } else if constexpr (Channels == 3) {
      const ColourChange colours = change.colours;
      if (colours.is_hue) {
        for_each_pixel(bytes, [&](Rgb pixel) { return turned(pixel, colours.turn, HueTools{}); });
      } else {
        for_each_pixel(bytes, [&](Rgb pixel) { return saturated(pixel, colours.saturation); });
      }
    }
    tile.store_results<Caching::streaming>();
  }

  /// Changes the tile in place. `change(levels)` gets the 4 * Channels levels of four pixels, which
  /// fill a whole number of words.
  template <class Change>
  static SUBTEXEL_DEVICE void for_each_quad(int bytes, const Change& change) {
    constexpr int kQuadBytes = sizeof(Quad);
    SUBTEXEL_NO_UNROLL
    for (int offset = thread_index() * kQuadBytes; offset < bytes;
         offset += kThreads * kQuadBytes) {
      Quad quad = load_shared<Quad>(offset);
      int levels[kQuadBytes];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kQuadBytes; ++i) levels[i] = byte_of(quad.at[i / 4], i % 4);
      change(levels);
      SUBTEXEL_UNROLL
      for (int i = 0; i < Channels; ++i) {
        const int* four = levels + 4 * i;
        quad.at[i] = pack_saturated(four[0], four[1], pack_saturated(four[2], four[3], 0));
      }
      store_shared(offset, quad);
    }
  }

  static SUBTEXEL_DEVICE void look_up(int (&levels)[4 * Channels]) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4 * Channels; ++i)
      levels[i] = load_shared<std::uint8_t>(kTables + i % Channels * kLevels + levels[i]);
  }

  template <class Change>
  static SUBTEXEL_DEVICE void for_each_pixel(int bytes, const Change& change) {
    for_each_quad(bytes, [&](int(&levels)[12]) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < 12; i += 3) {
        const Rgb pixel = change(Rgb{levels[i], levels[i + 1], levels[i + 2]});
        levels[i] = pixel.red;
        levels[i + 1] = pixel.green;
        levels[i + 2] = pixel.blue;
      }
    });
  }
};

}  // namespace

void change_pixels_on_gpu(ContextState& state, const AugmentJob& job) {
  std::vector<TiledImage<PixelChange>> images;
  std::vector<Table> fixed_tables;
  images.reserve(job.entries.size());
  for (auto [source, target, step, pass] : job.entries) {
    join_rows({&source, &target});
    images.push_back({source,
                      target,
                      PixelTiles(target, kPointTilePixels, kPointTilePixels),
                      {step->kind, static_cast<float>(step->amount), ColourChange::of(*step)}});
    if (job.kernel == StepKernel::levels) fixed_tables.push_back(table_of(*step));
  }
  ParameterBuffer buffer(state);
  const Slot slot = buffer.add(fixed_tables);
  std::optional<Scratch> built;
  launch_tiles<ChangePixels>(state, buffer, images, [&](const auto& list) -> LevelTables {
    if (job.kernel == StepKernel::colours) return {};
    if (job.kernel == StepKernel::levels) {
      return {reinterpret_cast<const std::uint8_t*>(buffer[slot]), images.size() > 1 ? kLevels : 0,
              0};
    }
    const std::int64_t count = job.images() * job.channels();
    auto* tables = reinterpret_cast<std::uint8_t*>(
        built.emplace(state, static_cast<std::size_t>(count * kLevels)).data());
    launch<BuildTable>(state.queue(), {count, kLevels, kBlockSumBytes}, {list, job.counts, tables});
    return {tables, job.channels() * kLevels, kLevels};
  });
}

}  // namespace subtexel::detail::augmenting
