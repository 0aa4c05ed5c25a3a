// Exact look-ups of uint8 levels on the GPU. Each block copies the table to shared memory, and then
// takes spans of the image in a grid-stride loop. There is a copy of the table for each lane: the
// word of level v for lane l is at byte 128 v + 4 l, in bank l, so there are no bank conflicts.
#include "base/element.hpp"
#include "engines/lut/gpu/span_grid.hpp"
#include "engines/lut/kernels.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

constexpr int kThreads = 512;
// Only 2 blocks are resident at a time. Launching just those is 9% slower on an H100, since blocks
// do not all finish together.
constexpr int kBlocksPerMultiprocessor = 12;
constexpr int kLevelBytes = 4 * kWarpSize;
constexpr int kTableBytes = kLevels * kLevelBytes;

struct LevelParams {
  Batch source;
  Batch target;
  SpanGrid grid;
  LevelView view;    // a table in global memory, used if its data is not null
  LevelTable table;  // used otherwise
};

struct GlobalByte {
  SUBTEXEL_DEVICE std::uint8_t operator()(const std::uint8_t* entry) const {
    return load<std::uint8_t>(entry);
  }
};

/// Fills shared memory with the table, and calls await_earlier_kernels(). That call comes first for
/// a table in global memory, which an earlier kernel may still be writing.
SUBTEXEL_DEVICE void share_table(const LevelParams& params) {
  constexpr int kChunksPerLevel = kLevelBytes / kChunkBytes;
  const bool global = params.view.data != nullptr;
  if (global) await_earlier_kernels();
  SUBTEXEL_UNROLL
  for (int round = 0; round < kLevels * kChunksPerLevel / kThreads; ++round) {
    const int chunk = round * kThreads + thread_index();
    const int level = chunk / kChunksPerLevel;
    const std::uint32_t word =
        global ? level_word(params.view, level, GlobalByte()) : params.table.words[level];
    store_shared(chunk * kChunkBytes, Chunk{{word, word, word, word}});
  }
  if (!global) await_earlier_kernels();
  sync_block();
}

SUBTEXEL_DEVICE std::uint8_t look_up(std::uint32_t level, int channel) {
  return load_shared<std::uint8_t>(static_cast<int>(level) * kLevelBytes + 4 * lane_index() +
                                   channel);
}

/// Any strides. A span is one pixel.
struct ReplacePixels {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 2;
  static constexpr int kDepth = 1;
  using Params = LevelParams;
  using AwaitsItself = void;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    share_table(params);
    for (int index = params.grid.first(); index < params.grid.count; index += params.grid.stride) {
      const Tile pixel = params.grid.span(index);
      const std::uint8_t* source = address_of(params.source, pixel);
      std::uint8_t* target = address_of(params.target, pixel);
      std::uint8_t levels[4] = {};
      SUBTEXEL_UNROLL
      for (int c = 0; c < 4; ++c) {
        if (c >= params.source.channels) break;
        levels[c] = load<std::uint8_t>(source + c * params.source.channel_stride);
      }
      SUBTEXEL_UNROLL
      for (int c = 0; c < 4; ++c) {
        if (c >= params.source.channels) break;
        store(target + c * params.target.channel_stride, look_up(levels[c], c));
      }
    }
  }
};

/// Packed rows at any alignment. A span is an aligned 16-byte chunk of the target.
template <int Channels>
struct ReplaceChunks {
  static constexpr int kMaxThreads = kThreads;
  static constexpr int kMinBlocks = 2;
  static constexpr int kDepth = 4;  // chunks that a thread has in flight
  using Params = LevelParams;
  using AwaitsItself = void;

  struct Work {
    std::uint8_t* target;  // null if nothing is left to do
    int channel;           // of the first byte
    Chunk levels;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    share_table(params);
    for (int index = params.grid.first(); index < params.grid.count; index += params.grid.stride) {
      Work works[kDepth];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kDepth; ++i) works[i] = begin(params, index + i * kThreads);
      SUBTEXEL_UNROLL
      for (int i = 0; i < kDepth; ++i) {
        if (works[i].target != nullptr) store(works[i].target, replaced(works[i]));
      }
    }
  }

  /// Loads the source bytes of span `index`. A span that is too near either end of its row for a
  /// whole load is instead looked up and stored here, byte by byte, and the result is empty.
  static SUBTEXEL_DEVICE Work begin(const Params& params, int index) {
    if (index >= params.grid.count) return {};
    const Tile span = params.grid.span(index);
    const std::uint8_t* source = row_of(params.source, span);
    std::uint8_t* target = row_of(params.target, span);
    const int length = params.target.width * Channels;
    const int offset = span.column * kChunkBytes - misalignment(target, kChunkBytes);
    const bool aligned = misalignment(source + offset, kChunkBytes) == 0;
    const int margin = aligned ? 0 : 4;  // the bytes that load_unaligned() may read on each side
    if (offset >= margin && offset + kChunkBytes + margin <= length) {
      return {target + offset, static_cast<int>(static_cast<unsigned>(offset) % Channels),
              aligned ? load<Chunk>(source + offset) : load_unaligned<4>(source + offset)};
    }
    SUBTEXEL_NO_UNROLL
    for (int e = greater(offset, 0); e < lesser(offset + kChunkBytes, length); ++e) {
      store(target + e, look_up(load<std::uint8_t>(source + e), e % Channels));
    }
    return {};
  }

  static SUBTEXEL_DEVICE Chunk replaced(const Work& work) {
    int channels[Channels];
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      channels[c] = work.channel + c - (work.channel + c < Channels ? 0 : Channels);
    }
    Chunk result;
    SUBTEXEL_UNROLL
    for (int w = 0; w < 4; ++w) {
      std::uint32_t bytes[4];
      SUBTEXEL_UNROLL
      for (int b = 0; b < 4; ++b) {
        const std::uint32_t level = permute_bytes(work.levels.at[w], 0, 0x4440U + unsigned(b));
        bytes[b] = look_up(level, channels[(4 * w + b) % Channels]);
      }
      result.at[w] = permute_bytes(permute_bytes(bytes[0], bytes[1], 0x40),
                                   permute_bytes(bytes[2], bytes[3], 0x40), 0x5410);
    }
    return result;
  }
};

template <class Kernel>
void launch_spans(Queue& queue, const Batch& source, const Batch& target, int spans_per_row,
                  const LevelView& view, const LevelTable& table) {
  const SpanGrid grid(target, spans_per_row, kThreads * Kernel::kDepth,
                      queue.limits().multiprocessors * kBlocksPerMultiprocessor);
  launch<Kernel>(queue, {grid.blocks, kThreads, kTableBytes}, {source, target, grid, view, table});
}

void replace_levels(Queue& queue, const Batch& sources, const Batch& targets, const LevelView& view,
                    const LevelTable& table) {
  // for_each_part() bounds the number of pixels, and so the spans only if a row has no more chunks
  // than pixels. That holds from a width of 2 on.
  const bool chunks = sources.packed_rows() && targets.packed_rows() && targets.width > 1;
  for_each_part(sources, targets, [&](const Batch& source, const Batch& target) {
    if (!chunks) {
      return launch_spans<ReplacePixels>(queue, source, target, target.width, view, table);
    }
    const int slack = rows_aligned(target, kChunkBytes) ? 0 : kChunkBytes - 1;
    const auto spans = static_cast<int>(divide_up(target.row_size() + slack, kChunkBytes));
    with_channels(target.channels, [&](auto channels) {
      launch_spans<ReplaceChunks<decltype(channels)::value>>(queue, source, target, spans, view,
                                                             table);
    });
  });
}

}  // namespace

void replace_levels_on_gpu(Queue& queue, const Batch& source, const Batch& target,
                           const LevelTable& table) {
  replace_levels(queue, source, target, {}, table);
}

void replace_levels_on_gpu(Queue& queue, const Batch& source, const Batch& target,
                           const LevelView& table) {
  replace_levels(queue, source, target, table, {});
}

}  // namespace subtexel::detail
