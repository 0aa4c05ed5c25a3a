// A block copies its tile to shared memory with a row and a chunk more on each side. A thread goes
// down one word of a few rows, and keeps the sums along the last three, as two bytes to a word.
#include "engines/augment/gpu/tiles.hpp"

namespace subtexel::detail::augmenting {
namespace {

using namespace gpu;

constexpr int kSharpenWidth = 256;
constexpr int kSharpenHeight = 32;
constexpr int kSharpenPixels = 8192;

struct Sharpening {
  float factor;
  Divisor row_words;
  Divisor halo_chunks;
};

template <int Channels>
struct Sharpen {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 4;
  static constexpr int kRows = 8;
  static constexpr int kHalo = tile_bytes(kSharpenPixels, Channels);
  /// The last thread of a column reads its kRows, even if the tile ends before them.
  static constexpr int kSharedBytes = kHalo +
                                      (kSharpenPixels + (kRows + 1) * kSharpenWidth) * Channels +
                                      (kSharpenHeight + kRows + 1) * 2 * kChunkBytes;
  using Params = TiledParams<Sharpening>;
  using AwaitsItself = void;

  /// Of a word's bytes and their left and right neighbours.
  struct RowSums {
    SUBTEXEL_DEVICE explicit RowSums(int offset) : centre(load_shared<std::uint32_t>(offset)) {
      const auto left =
          funnel_shift(load_shared<std::uint32_t>(offset - 4), centre, 32 - 8 * Channels);
      const auto right = funnel_shift(centre, load_shared<std::uint32_t>(offset + 4), 8 * Channels);
      const auto sum = [&](unsigned bytes) {
        return permute_bytes(left, 0, bytes) + permute_bytes(centre, 0, bytes) +
               permute_bytes(right, 0, bytes);
      };
      pairs[0] = sum(0x4140);
      pairs[1] = sum(0x4342);
    }

    std::uint32_t centre;
    std::uint32_t pairs[2];
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const BlockTile<Sharpening> tile(params);
    if (!tile.exists()) return;
    const auto& [source, target, tiles, detail] = tile.image;
    const int pitch = tiles.pitch() + 2 * kChunkBytes;
    prefetch_tile(source, tile.in_batch, tile.area);
    await_earlier_kernels();
    const int top = greater(tile.area.top - 1, 0);
    load_rows<2>(kHalo + (top + 1 - tile.area.top) * pitch,
                 lesser(tile.area.bottom + 1, source.height) - top, detail.halo_chunks,
                 first_byte(source, tile.in_batch, {tile.area.left, top, 0, 0}) - kChunkBytes,
                 source.row_stride, readable_of(source, tile.in_batch));
    sync_block();
    const int columns = detail.row_words.value() * divide_up(tile.height(), kRows);
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < columns; index += kThreads) {
      const auto [group, word] = detail.row_words.divide(index);
      sharpen_column(tile, pitch, group * kRows, 4 * word);
    }
    tile.store_results();
  }

  // sharpened() before its clamp, for one half of two words. A sum with kWhole is a whole number,
  // which stands in its last bits.
  static SUBTEXEL_DEVICE int sharpened_half(std::uint32_t sums, std::uint32_t centres, int half,
                                            float factor) {
    constexpr float kWhole = 0x1.8p23F;
    const auto lifted = [&](std::uint32_t word) {
      return float_with_bits(permute_bytes(word, bits_of(kWhole), half == 0 ? 0x7610 : 0x7632));
    };
    const float base = fmaf(lifted(sums) - kWhole, 1.0F / 13, kWhole);
    return static_cast<int>(base - kWhole + factor * (lifted(centres) - base));
  }

  // The image's outer ring keeps its levels.
  static SUBTEXEL_DEVICE void sharpen_column(const BlockTile<Sharpening>& tile, int pitch,
                                             int first_row, int byte) {
    const auto& [source, target, tiles, detail] = tile.image;
    unsigned inner_bytes = 0x3210;  // a selector of permute_bytes()
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      const int in_row = tile.area.left * Channels + byte + i;
      if (in_row >= Channels && in_row < (source.width - 1) * Channels) inner_bytes += 4U << 4 * i;
    }
    const int first = kHalo + first_row * pitch + kChunkBytes + byte;
    RowSums above(first);
    RowSums own(first + pitch);
    SUBTEXEL_UNROLL
    for (int row = 0; row < kRows; ++row) {
      const RowSums below(first + (row + 2) * pitch);
      int levels[4];
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) {
        const std::uint32_t centres = permute_bytes(own.centre, 0, i < 2 ? 0x4140 : 0x4342);
        const std::uint32_t sums =
            above.pairs[i / 2] + own.pairs[i / 2] + below.pairs[i / 2] + 4 * centres;
        levels[i] = sharpened_half(sums, centres, i % 2, detail.factor);
      }
      const int y = tile.area.top + first_row + row;
      const std::uint32_t result = permute_bytes(
          own.centre, pack_saturated(levels[0], levels[1], pack_saturated(levels[2], levels[3], 0)),
          y > 0 && y < source.height - 1 ? inner_bytes : 0x3210);
      if (y < tile.area.bottom) store_shared((first_row + row) * tiles.pitch() + byte, result);
      above = own;
      own = below;
    }
  }
};

}  // namespace

void sharpen_on_gpu(ContextState& state, const AugmentJob& job) {
  std::vector<TiledImage<Sharpening>> images;
  images.reserve(job.entries.size());
  for (const auto& [source, target, step, pass] : job.entries) {
    const int width = PixelTiles(target, kSharpenWidth, kSharpenPixels).width;
    const int height =
        round_down(std::min(kSharpenPixels / width, kSharpenHeight), Sharpen<1>::kRows);
    const PixelTiles tiles(target, kSharpenWidth, width * height);
    images.push_back({source,
                      target,
                      tiles,
                      {static_cast<float>(step->amount), Divisor(tiles.pitch() / 4),
                       Divisor(tiles.row_chunks.value() + 2)}});
  }
  ParameterBuffer buffer(state);
  launch_tiles<Sharpen>(state, buffer, images, [](const auto&) { return nullptr; });
}

}  // namespace subtexel::detail::augmenting
