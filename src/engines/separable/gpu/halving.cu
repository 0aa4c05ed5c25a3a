// Halving on the GPU. A thread reads one chunk, or three for RGB, from each of two source rows, and
// writes half as many bytes of one output row. With no tables and no shared memory, a small image
// costs little more than the launch.
#include "engines/separable/halving.hpp"

#include "base/types.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

struct HalvingParams {
  Batch source;
  Batch target;
  Extent readable;
  PixelGrid grid;  ///< of stretches
};

template <int Channels>
struct Halve {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = Channels == 3 ? 3 : 6;
  /// The fewest chunks that hold whole pairs of pixels.
  static constexpr int kChunks = Channels == 3 ? 3 : 1;
  static constexpr int kResults = kChunks * kChunkBytes / 2;
  using Params = HalvingParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile stretch{};
    if (!params.grid.find(stretch)) return;
    const int first = stretch.column * kResults;
    const std::uint8_t* origin = params.source.origin(stretch.item);
    const Readable readable{origin + params.readable.begin, origin + params.readable.end};
    FetchedChunk fetched[2 * kChunks];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 2 * kChunks; ++i) {
      const std::uint8_t* row = origin + (2 * stretch.row + i / kChunks) * params.source.row_stride;
      fetched[i] = {row + (2 * first + i % kChunks * kChunkBytes), readable};
    }
    Chunk chunks[2 * kChunks];
    SUBTEXEL_UNROLL
    for (int i = 0; i < 2 * kChunks; ++i) chunks[i] = fetched[i].words();
    const auto sum_of_column = [&](int byte) {
      const int chunk = byte / kChunkBytes;
      const int word = byte / 4 % 4;
      return byte_of(chunks[chunk].at[word], byte % 4) +
             byte_of(chunks[kChunks + chunk].at[word], byte % 4);
    };
    std::uint32_t words[kResults / 4] = {};
    SUBTEXEL_UNROLL
    for (int result = 0; result < kResults; ++result) {
      const int tap = first_halved_tap(result, Channels);
      const int mean = rounded_quarter(sum_of_column(tap) + sum_of_column(tap + Channels));
      words[result / 4] += unsigned(mean) << 8 * (result % 4);
    }
    store_stretch(
        params.target.origin(stretch.item) + stretch.row * params.target.row_stride + first, words,
        params.target.width * Channels - first);
  }

  /// Stores the thread's results, but no more than the `bytes` that are left in the row from `to`
  /// on.
  static SUBTEXEL_DEVICE void store_stretch(std::uint8_t* to,
                                            const std::uint32_t (&words)[kResults / 4], int bytes) {
    if (bytes < kResults) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kResults; ++i) {
        if (i < bytes) store(to + i, static_cast<std::uint8_t>(byte_of(words[i / 4], i % 4)));
      }
    } else if (misalignment(to, 8) == 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kResults / 4; i += 2)
        store(to + 4 * i, Vector<std::uint32_t, 2>{{words[i], words[i + 1]}});
    } else {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kResults / 4; ++i) store(to + 4 * i, words[i]);
    }
  }
};

}  // namespace

void halve_on_gpu(Queue& queue, const Batch& source, const Batch& target) {
  with_channels(source.channels, [&](auto channels) {
    using Kernel = Halve<decltype(channels)::value>;
    Batch stretches = target;
    stretches.width = divide_up(target.width * target.channels, Kernel::kResults);
    const PixelGrid grid(stretches);
    launch<Kernel>(queue, grid.shape(), {source, target, extent_of(source), grid});
  });
}

}  // namespace subtexel::detail
