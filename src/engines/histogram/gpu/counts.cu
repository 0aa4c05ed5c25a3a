// Histograms of bytes on the GPU. A block counts one tile in shared memory, and then each thread
// adds one level's total to the image's counts. There are 32 copies of the histogram, one for each
// lane and each in its own bank, so no picture causes bank conflicts. A word packs three channels'
// counts in 10 bits each, so a tile has at most 1,023 pixels for each lane.
#include <vector>

#include "base/colour.hpp"
#include "engines/histogram/kernels.hpp"
#include "gpu/clear.hpp"
#include "gpu/pixel_tiles.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail {
namespace histogram {
namespace {

using namespace gpu;

constexpr int kCountBits = 10;
constexpr int kSpan = PixelTiles::kGranule;  // the pixels that a thread takes at once
constexpr int kTurnPixels = kLevels * kSpan;
constexpr int kMostTilePixels = ((1 << kCountBits) - 1) * kWarpSize / kTurnPixels * kTurnPixels;

struct Entry {
  Counting counting;
  PixelTiles tiles;
  Divisor row_spans;
};

struct CountParams {
  ImageList<Entry> images;
  Divisor tiles;  ///< of the largest image
  std::uint32_t* counts;
};

template <int Channels>
struct CountLevels {
  static constexpr int kMaxThreads = kLevels;
  static constexpr int kMinBlocks = 4;
  static constexpr int kBinBytes = 4 * kWarpSize;
  static constexpr int kBinChunks = kBinBytes / kChunkBytes;
  using Params = CountParams;
  using AwaitsItself = void;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, tile] = params.tiles.divide(static_cast<int>(block_index()));
    const Entry entry = params.images.copy_of(item);
    if (tile >= entry.tiles.count) return;
    Batch image = entry.counting.images;
    image.data = image.origin(params.images.index_in_entry(item));
    const Rect area = entry.tiles.area(image, tile);
    SUBTEXEL_UNROLL
    for (int turn = 0; turn < kBinChunks; ++turn)
      store_shared((turn * kMaxThreads + thread_index()) * kChunkBytes, Chunk{});
    sync_block();
    count_tile(entry, image, area);
    sync_block();

    std::uint32_t sums[Channels] = {};
    SUBTEXEL_UNROLL
    for (int i = 0; i < kBinChunks; ++i) {
      // Neighbouring lanes start at different chunks of their levels' 32 copies, to avoid bank
      // conflicts.
      const auto words = load_shared<Chunk>(thread_index() * kBinBytes +
                                            (lane_index() + i) % kBinChunks * kChunkBytes);
      SUBTEXEL_UNROLL
      for (const std::uint32_t word : words.at) {
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c)
          sums[c] += word >> c * kCountBits & (c + 1 < Channels ? (1U << kCountBits) - 1 : ~0U);
      }
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      std::uint32_t* total = params.counts + (std::int64_t{item} * Channels + c) * kLevels;
      if (sums[c] != 0) atomic_add(total + thread_index(), sums[c]);
    }
  }

  static SUBTEXEL_DEVICE void count_tile(const Entry& entry, const Batch& image, Rect area) {
    const std::uint8_t* first = first_byte(image, 0, area);
    const Readable readable = readable_of(image, 0);
    const int spans = (area.bottom - area.top) * entry.row_spans.value();
    const auto address_of = [&](int index) {
      const auto [row, span] = entry.row_spans.divide(index);
      return first + row * image.row_stride + span * kSpan * Channels;
    };
    const auto pixels_in = [&](int index) {
      return area.right - area.left - entry.row_spans.divide(index).remainder * kSpan;
    };
    if (thread_index() < spans && pixels_in(thread_index()) > 0)
      prefetch_line(address_of(thread_index()));
    await_earlier_kernels();
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < spans; index += kMaxThreads) {
      FetchedChunk fetched[Channels];
      SUBTEXEL_UNROLL
      for (int i = 0; i < Channels; ++i)
        fetched[i] = {address_of(index) + i * kChunkBytes, readable};
      Chunk chunks[Channels];
      SUBTEXEL_UNROLL
      for (int i = 0; i < Channels; ++i) chunks[i] = fetched[i].words();
      const int count = pixels_in(index);
      if (Channels == 3 && entry.counting.of_luma) {
        count_span<true>(chunks, count);
      } else if (count >= kSpan) {
        count_span<false>(chunks, kSpan);  // a constant, which spares a test for each pixel
      } else {
        count_span<false>(chunks, count);
      }
    }
  }

  template <bool OfLuma>
  static SUBTEXEL_DEVICE void count_span(const Chunk (&chunks)[Channels], int count) {
    const int own = 4 * lane_index();
    SUBTEXEL_UNROLL
    for (int x = 0; x < kSpan; ++x) {
      const std::uint32_t exists = x < count ? 1 : 0;
      const auto level = [&](int c) {
        const int byte = x * Channels + c % Channels;
        return static_cast<std::uint8_t>(byte_of(chunks[byte / 16].at[byte / 4 % 4], byte % 4));
      };
      if constexpr (OfLuma) {
        add_to_shared(own + luma(level(0), level(1), level(2)) * kBinBytes, exists);
      } else {
        SUBTEXEL_UNROLL
        for (int c = 0; c < Channels; ++c)
          add_to_shared(own + level(c) * kBinBytes, exists << c * kCountBits);
      }
    }
  }
};

// A block must clear and sum its 32 histograms, so tiles are as large as they can be while still
// giving about three blocks to each multiprocessor.
int tile_pixels_for(const Limits& limits, const HistogramJob& job) {
  std::int64_t pixels = 0;
  for (const auto& [images, of_luma] : job.entries)
    pixels += std::int64_t{images.width} * images.height * images.count();
  const std::int64_t share = pixels / (std::int64_t{3} * limits.multiprocessors);
  return static_cast<int>(
      std::clamp<std::int64_t>(round_up(share, kTurnPixels), kTurnPixels, kMostTilePixels));
}

}  // namespace
}  // namespace histogram

void count_on_gpu(ContextState& state, const HistogramJob& job) {
  using namespace histogram;
  Queue& queue = state.queue();
  const int tile_pixels = tile_pixels_for(queue.limits(), job);
  std::vector<Entry> entries;
  entries.reserve(job.entries.size());
  int most_tiles = 0;
  for (Counting counting : job.entries) {
    join_rows({&counting.images});
    const PixelTiles tiles(counting.images, tile_pixels, tile_pixels);
    entries.push_back({counting, tiles, Divisor(tiles.width / kSpan)});
    most_tiles = std::max(most_tiles, tiles.count);
  }
  ParameterBuffer buffer(state);
  const CountParams params{buffer.upload_with_list<Entry>(entries), Divisor(most_tiles),
                           job.counts};
  clear_words(queue, job.counts, job.images() * job.channels() * kLevels);
  (job.channels() == 1 ? launch<CountLevels<1>>
                       : launch<CountLevels<3>>)(queue,
                                                 {job.images() * most_tiles, kLevels,
                                                  kLevels * CountLevels<1>::kBinBytes},
                                                 params);
}

}  // namespace subtexel::detail
