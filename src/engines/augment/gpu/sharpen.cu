// The sharpness step on the GPU. A block copies its tile to shared memory, with a halo of one row
// above and below and one chunk on each side. Each thread then goes down 8 rows of a column that is
// four bytes wide. It keeps the horizontal 3-tap sums of the last three rows in registers, as two
// 16-bit sums to a word, and adds them to get the 3x3 sums.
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
  /// The halo has spare rows, since a thread reads all of its kRows even where the tile ends first.
  static constexpr int kSharedBytes = kHalo +
                                      (kSharpenPixels + (kRows + 1) * kSharpenWidth) * Channels +
                                      (kSharpenHeight + kRows + 1) * 2 * kChunkBytes;
  using Params = TiledParams<Sharpening>;
  using AwaitsItself = void;

  /// For each byte of a word, the sum of that byte and the same channel of the pixels to its left
  /// and right. `pairs` holds the four sums as 16-bit halves.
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

  // sharpened() without its clamp, for one 16-bit half of `sums` and `centres`. The last place of
  // kWhole is 1, so putting an integer in its low bits converts that to a float, and adding a float
  // to it rounds that to an integer. Neither needs a conversion instruction.
  static SUBTEXEL_DEVICE int sharpened_half(std::uint32_t sums, std::uint32_t centres, int half,
                                            float factor) {
    constexpr float kWhole = 0x1.8p23F;
    const auto lifted = [&](std::uint32_t word) {
      return float_with_bits(permute_bytes(word, bits_of(kWhole), half == 0 ? 0x7610 : 0x7632));
    };
    const float base = fmaf(lifted(sums) - kWhole, 1.0F / 13, kWhole);
    return static_cast<int>(base - kWhole + factor * (lifted(centres) - base));
  }

  // Pixels in the image's first and last rows and columns are copied unchanged, as in Pillow.
  static SUBTEXEL_DEVICE void sharpen_column(const BlockTile<Sharpening>& tile, int pitch,
                                             int first_row, int byte) {
    const auto& [source, target, tiles, detail] = tile.image;
    // A selector for permute_bytes(), which takes the sharpened byte except in those two columns.
    unsigned inner_bytes = 0x3210;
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
