// Format and depth conversion on the GPU. ConvertChunks is the fast kernel, for packed rows in
// which either the format or the type changes. ConvertPixels takes the rest, with a thread for each
// pixel.
#include <limits>

#include "engines/pointwise/kernels.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

using namespace gpu;

template <class From>
struct PixelReader {
  const std::uint8_t* pixel;
  std::int64_t channel_stride;

  SUBTEXEL_DEVICE From operator()(int channel) const {
    return load<From>(pixel + channel * channel_stride);
  }
};

/// Any strides, and any pair of formats and types.
template <class From, class To>
struct ConvertPixels {
  static constexpr int kMaxThreads = PixelGrid::kThreads;
  static constexpr int kMinBlocks = 6;
  struct Params {
    Batch source;
    Batch target;
    Conversion conversion;
    PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    Tile pixel;
    if (!params.grid.find(pixel)) return;
    const PixelReader<From> source{address_of(params.source, pixel), params.source.channel_stride};
    std::uint8_t* target = address_of(params.target, pixel);
    To values[4];
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c >= params.target.channels) break;
      values[c] = convert_channel<To>(params.conversion, params.source.channels,
                                      params.target.channels, c, source);
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < params.target.channels) store(target + c * params.target.channel_stride, values[c]);
    }
  }
};

struct ChunkParams {
  Batch source;
  Batch target;
  Conversion conversion;
  Extent readable;
  Divisor chunks_per_row;
  Divisor blocks_per_item;
};

constexpr int kChunkThreads = 256;

/// Converts packed rows at any alignment. A thread owns one aligned 16-byte chunk of the target, so
/// that every store is as wide as possible, and fetches the source pixels under it as words. Chunks
/// at the ends of a row go element by element. Two chunks for each thread are 3% slower on an H100.
template <class From, class To, int SourceChannels, int TargetChannels>
struct ConvertChunks {
  static constexpr int kMaxThreads = kChunkThreads;
  static constexpr int kMinBlocks = 4;
  using Params = ChunkParams;

  static constexpr int kElements = kChunkBytes / sizeof(To);
  // A chunk may start at any channel of its first pixel.
  static constexpr int kPixels = divide_up(kElements + TargetChannels - 1, TargetChannels);
  static constexpr int kSourcePixelSize = SourceChannels * sizeof(From);
  static constexpr int kWords = divide_up(kPixels * kSourcePixelSize, 4);
  using Words = Vector<std::uint32_t, kWords>;

  struct Work {
    const std::uint8_t* source_row;
    std::uint8_t* chunk;
    // The index in the row of the chunk's first element, or negative if it starts before the row.
    int element;
    bool exists;
    bool whole;  // inside the row, with a source that can be fetched as words
  };

  struct RegisterReader {
    const From* pixel;
    SUBTEXEL_DEVICE From operator()(int channel) const { return pixel[channel]; }
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, block] = params.blocks_per_item.divide(static_cast<int>(block_index()));
    const std::uint8_t* source = params.source.origin(item);
    std::uint8_t* target = params.target.origin(item);
    const Work work = locate_chunk(params, source, target, block * kChunkThreads + thread_index());
    if (work.whole) {
      const Words words = fetch(first_pixel(work));
      const int phase = static_cast<int>(static_cast<unsigned>(work.element) % TargetChannels);
      [[maybe_unused]] const std::uint32_t alpha = params.conversion.alpha_bits;
      store(work.chunk, params.conversion.swap ? convert({true, alpha}, words, phase)
                                               : convert({false, alpha}, words, phase));
    } else if (work.exists) {
      convert_elements(params, work);
    }
  }

  static SUBTEXEL_DEVICE const std::uint8_t* first_pixel(const Work& work) {
    return work.source_row +
           std::int64_t{static_cast<unsigned>(work.element) / TargetChannels} * kSourcePixelSize;
  }

  static SUBTEXEL_DEVICE Work locate_chunk(const Params& params, const std::uint8_t* source,
                                           std::uint8_t* target, int index) {
    const auto [y, column] = params.chunks_per_row.divide(index);
    std::uint8_t* target_row = target + y * params.target.row_stride;
    const int offset = column * kChunkBytes - misalignment(target_row, kChunkBytes);
    Work work{source + y * params.source.row_stride, target_row + offset,
              offset / static_cast<int>(sizeof(To)), y < params.target.height, false};
    const std::int64_t reach = first_pixel(work) - source;
    work.whole = work.exists && work.element >= 0 &&
                 work.element + kElements <= params.target.width * TargetChannels &&
                 reach - 3 >= params.readable.begin &&
                 reach + 4 * (kWords + 1) <= params.readable.end;
    return work;
  }

  static SUBTEXEL_DEVICE Words fetch(const std::uint8_t* pixels) {
    if constexpr (kWords % 4 == 0 && TargetChannels == 1) {
      if (misalignment(pixels, kChunkBytes) == 0) {
        return reinterpret<Words>(load<Vector<Chunk, kWords / 4>>(pixels));
      }
    }
    return load_unaligned<kWords>(pixels);
  }

  // Converts from channel 0 of the first pixel, so that all register indices are constants, and
  // then shifts out the `phase` elements that lie before the chunk.
  static SUBTEXEL_DEVICE Chunk convert(const Conversion& conversion, const Words& words,
                                       int phase) {
    const auto source = reinterpret<Vector<From, kPixels * SourceChannels>>(words);
    Vector<To, 2 * kElements> target{};
    SUBTEXEL_UNROLL
    for (int e = 0; e < kElements + TargetChannels - 1; ++e) {
      const RegisterReader pixel{source.at + e / TargetChannels * SourceChannels};
      target.at[e] = convert_channel<To>(conversion, SourceChannels, TargetChannels,
                                         e % TargetChannels, pixel);
    }
    const auto chunks = reinterpret<Vector<Chunk, 2>>(target);
    return shift_chunks(chunks.at[0], chunks.at[1], (phase & 3) * static_cast<int>(sizeof(To)));
  }

  static SUBTEXEL_DEVICE void convert_elements(const Params& params, const Work& work) {
    const int end = lesser(work.element + kElements, params.target.width * TargetChannels);
    SUBTEXEL_NO_UNROLL
    for (int e = greater(work.element, 0); e < end; ++e) {
      const PixelReader<From> pixel{
          work.source_row + std::int64_t{e / TargetChannels} * kSourcePixelSize, sizeof(From)};
      store(work.chunk + (e - work.element) * static_cast<int>(sizeof(To)),
            convert_channel<To>(params.conversion, SourceChannels, TargetChannels,
                                e % TargetChannels, pixel));
    }
  }
};

int chunks_per_row(const Batch& target) {
  const int slack = rows_aligned(target, kChunkBytes) ? 0 : kChunkBytes - 1;
  return static_cast<int>(divide_up(target.row_size() + slack, kChunkBytes));
}

template <class Kernel>
void launch_chunks(Queue& queue, const Batch& source, const Batch& target,
                   const Conversion& conversion) {
  const int chunks = chunks_per_row(target);
  const int blocks = divide_up(chunks * target.height, kChunkThreads);
  launch<Kernel>(queue, {blocks * target.count(), kChunkThreads},
                 {source, target, conversion, extent_of(source), Divisor(chunks), Divisor(blocks)});
}

bool suits_chunks(const Batch& source, const Batch& target) {
  const bool depth_only = source.channels == 1 && target.channels == 1;
  return source.packed_rows() && target.packed_rows() && source.channels != 2 &&
         (source.type == target.type ? source.type != Type::int16 : depth_only) &&
         std::int64_t{chunks_per_row(target)} * target.height < std::numeric_limits<int>::max() / 2;
}

template <class T>
void launch_format_change(Queue& queue, const Batch& source, const Batch& target,
                          const Conversion& conversion) {
  with_channels(source.channels, [&](auto from) {
    with_channels(target.channels, [&](auto to) {
      constexpr int kFrom = decltype(from)::value;
      constexpr int kTo = decltype(to)::value;
      if constexpr (kFrom != 2 && kTo != 2) {
        launch_chunks<ConvertChunks<T, T, kFrom, kTo>>(queue, source, target, conversion);
      }
    });
  });
}

}  // namespace

void convert_on_gpu(ContextState& state, const ConvertJob& job) {
  Queue& queue = state.queue();
  const Batch& source = job.source;
  const Batch& target = job.target;
  const Conversion& conversion = job.conversion;
  const bool chunks = suits_chunks(source, target);
  with_element<TypeSet::filter>(source.type, [&](auto from) {
    with_element<TypeSet::filter>(target.type, [&](auto to) {
      using From = decltype(from);
      using To = decltype(to);
      if (!chunks) {
        const PixelGrid grid(target);
        launch<ConvertPixels<From, To>>(queue, grid.shape(), {source, target, conversion, grid});
      } else if constexpr (!std::is_same_v<From, To>) {
        launch_chunks<ConvertChunks<From, To, 1, 1>>(queue, source, target, conversion);
      } else if constexpr (!std::is_same_v<To, std::int16_t>) {
        launch_format_change<To>(queue, source, target, conversion);
      }
    });
  });
}

}  // namespace subtexel::detail
