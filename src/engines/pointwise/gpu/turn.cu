// A copy that transposes or mirrors. A block brings the source's lines under a square tile into
// shared memory in chunks. Each thread picks the pixels of a short stretch of one target row from
// there, and the finished rows leave in chunks too.
#include "engines/pointwise/kernels.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

struct TurnParams {
  Batch source;
  Batch target;
  Extent readable;
  bool transposes;
  /// The pitch of the source's lines in shared memory. It is congruent to their stride modulo 16,
  /// so aligned chunks of the source stay aligned.
  int line_pitch;
  /// The offset of the finished rows in shared memory.
  int results;
  Divisor line_chunks;
  Divisor result_chunks;
  TileGrid grid;
};

/// A pixel is moved as `Units` pieces of `UnitBytes` bytes each.
template <int UnitBytes, int Units>
struct TurnTiles {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 5;
  static constexpr int kPixelBytes = UnitBytes * Units;
  static constexpr int kSide = kPixelBytes == 1 ? 128 : (kPixelBytes <= 4 ? 64 : 32);
  static constexpr int kLineBytes = kSide * kPixelBytes;
  /// An odd number of chunks, which spreads the rows over the banks.
  static constexpr int kResultPitch = kLineBytes + kChunkBytes;
  static constexpr int kStretch = kChunkBytes / UnitBytes;
  using Params = TurnParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const Batch& source = params.source;
    const Tile tile = params.grid.tile();
    const Tile corner{tile.column * kSide, tile.row * kSide, tile.item};
    const int width = lesser(kSide, source.width - corner.column);
    const int height = lesser(kSide, source.height - corner.row);
    // A line is a run of pixels that are adjacent in the source's memory, in either direction. It
    // is a column of the tile when transposing, and a row when mirroring.
    const int lines = params.transposes ? width : height;
    const int line_bytes = (params.transposes ? height : width) * kPixelBytes;
    const std::int64_t line_stride = params.transposes ? source.pixel_stride : source.row_stride;
    const auto step = static_cast<int>(params.transposes ? source.row_stride : source.pixel_stride);
    const int backwards = step < 0 ? line_bytes - kPixelBytes : 0;
    const std::uint8_t* lowest = address_of(source, corner) - backwards;
    const int start = misalignment(lowest, kChunkBytes);
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < lines * params.line_chunks.value();
         index += kMaxThreads) {
      const auto [line, chunk] = params.line_chunks.divide(index);
      const int begin = start + line * params.line_pitch;
      const int offset = (begin & -kChunkBytes) + chunk * kChunkBytes;
      if (offset >= begin + line_bytes) continue;
      copy_readable(offset, lowest + line * line_stride + (offset - begin),
                    source.origin(tile.item), params.readable);
    }
    commit_copies();
    await_copies(0);
    sync_block();

    const int across = params.transposes ? params.line_pitch : step;
    const int down = params.transposes ? step : params.line_pitch;
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < kSide * kSide / kStretch; index += kMaxThreads) {
      const int y = index % kSide;
      const int x = index / kSide * kStretch;
      if (y >= height || x >= width) continue;
      Vector<Unit<UnitBytes>, kStretch * Units> units;
      SUBTEXEL_UNROLL
      for (int i = 0; i < kStretch * Units; ++i) {
        units.at[i] = load_shared<Unit<UnitBytes>>(start + backwards + y * down +
                                                   lesser(x + i / Units, width - 1) * across +
                                                   i % Units * UnitBytes);
      }
      store_shared(params.results + y * kResultPitch + x * kPixelBytes,
                   reinterpret<Vector<Chunk, Units>>(units));
    }
    sync_block();
    store_rows({params.results, kResultPitch, width * kPixelBytes, height}, params.result_chunks,
               address_of(params.target, corner), params.target.row_stride);
  }
};

template <class Kernel>
void launch_turn(Queue& queue, const Batch& source, const Batch& target) {
  const bool transposes = is_transposing(source);
  const std::int64_t line_stride = transposes ? source.pixel_stride : source.row_stride;
  constexpr int kChunks = Kernel::kLineBytes / kChunkBytes;
  const int pitch = Kernel::kResultPitch + static_cast<int>(line_stride & (kChunkBytes - 1));
  const int results = round_up(Kernel::kSide * pitch + kChunkBytes, kChunkBytes);
  const TileGrid grid{Divisor(divide_up(target.width, Kernel::kSide)),
                      Divisor(divide_up(target.height, Kernel::kSide))};
  launch<Kernel>(queue,
                 {grid.blocks(target.count()), Kernel::kMaxThreads,
                  results + Kernel::kSide * Kernel::kResultPitch + kChunkBytes},
                 {source, target, extent_of(source), transposes, pitch, results,
                  Divisor(kChunks + 1), Divisor(kChunks), grid});
}

template <int UnitBytes>
void turn_in_units(Queue& queue, const Batch& source, const Batch& target) {
  with_channels(source.pixel_size() / UnitBytes, [&](auto units) {
    launch_turn<TurnTiles<UnitBytes, decltype(units)::value>>(queue, source, target);
  });
}

}  // namespace

void turn_on_gpu(ContextState& state, const Batch& source, const Batch& target) {
  const bool has_words = source.pixel_size() % 4 == 0 && source.pixel_stride % 4 == 0 &&
                         source.row_stride % 4 == 0 && rows_aligned(source, 4);
  if (has_words) return turn_in_units<4>(state.queue(), source, target);
  (source.element_size == 2 ? turn_in_units<2> : turn_in_units<1>)(state.queue(), source, target);
}

}  // namespace subtexel::detail
