// Rows of bytes at any alignment. Global memory is only ever touched in aligned chunks, apart from
// the few bytes at a row's ends, and the bytes are shifted in registers.
#pragma once

#include "gpu/grid.hpp"
#include "gpu/memory.hpp"

namespace subtexel::gpu {

/// The bytes of an image, which a kernel may read.
struct Readable {
  const std::uint8_t* begin;
  const std::uint8_t* end;
};

/// `streaming` marks accesses as evict-first, which keeps the L2 cache for data still to be read.
enum class Caching { usual, streaming };

/// Loads an aligned chunk that may reach outside the image. Bytes outside are not read, and are 0.
SUBTEXEL_DEVICE Chunk load_readable(const std::uint8_t* chunk, const Readable& readable) {
  if (chunk >= readable.begin && chunk + kChunkBytes <= readable.end) return load<Chunk>(chunk);
  Chunk words{};
  SUBTEXEL_NO_UNROLL
  for (int i = 0; i < kChunkBytes; ++i) {
    const bool is_inside = chunk + i >= readable.begin && chunk + i < readable.end;
    const std::uint32_t byte = is_inside ? load<std::uint8_t>(chunk + i) : 0;
    SUBTEXEL_UNROLL
    for (int w = 0; w < 4; ++w)
      words.at[w] = funnel_shift(words.at[w], w < 3 ? words.at[(w + 1) % 4] : byte, 8);
  }
  return words;
}

/// 16 bytes from any address. The constructor starts the loads and words() waits for them, so that
/// a thread can have several of these in flight. Bytes that are not readable are undefined.
class FetchedChunk {
 public:
  FetchedChunk() = default;

  SUBTEXEL_DEVICE FetchedChunk(const std::uint8_t* address, const Readable& readable,
                               Caching caching = Caching::usual)
      : shift_(misalignment(address, kChunkBytes)) {
    const std::uint8_t* first = aligned_down(address, kChunkBytes);
    if (first >= readable.begin && first <= readable.end - 2 * kChunkBytes) {
      low_ = caching == Caching::streaming ? load_streaming(first) : load<Chunk>(first);
      if (shift_ != 0) high_ = load<Chunk>(first + kChunkBytes);
      return;
    }
    SUBTEXEL_NO_UNROLL
    for (int byte = 0; byte < 2 * kChunkBytes; byte += kChunkBytes) {
      low_ = high_;
      high_ = load_readable(first + byte, readable);
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE Chunk words() const {
    return shift_ == 0 ? low_ : shift_chunks(low_, high_, shift_);
  }

 private:
  Chunk low_ = {};
  Chunk high_ = {};
  int shift_ = 0;
};

/// The whole block copies aligned chunks to shared memory. They can be read after a barrier.
SUBTEXEL_DEVICE void copy_to_shared(int offset, const void* source, int bytes) {
  for (int byte = thread_index() * kChunkBytes; byte < bytes; byte += block_threads() * kChunkBytes)
    store_shared(offset + byte, load<Chunk>(static_cast<const std::uint8_t*>(source) + byte));
}

/// The block copies `rows` rows of `chunks` chunks, at any alignment, to shared memory without
/// gaps. Each thread has `InFlight` chunks on their way at a time. They can be read after a
/// barrier.
template <int InFlight, Caching Kind = Caching::usual>
SUBTEXEL_DEVICE void load_rows(int offset, int rows, const Divisor& chunks,
                               const std::uint8_t* source, std::int64_t stride,
                               const Readable& readable) {
  const int count = rows * chunks.value();
  SUBTEXEL_NO_UNROLL
  for (int first = thread_index(); first < count; first += InFlight * block_threads()) {
    FetchedChunk fetched[InFlight];
    SUBTEXEL_UNROLL
    for (int i = 0; i < InFlight; ++i) {
      const auto [row, chunk] = chunks.divide(first + i * block_threads());
      if (row < rows) fetched[i] = {source + row * stride + chunk * kChunkBytes, readable, Kind};
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i < InFlight; ++i) {
      const int index = first + i * block_threads();
      if (index < count) store_shared(offset + index * kChunkBytes, fetched[i].words());
    }
  }
}

/// Rows in shared memory that start at multiples of 16, with two spare chunks after the last.
struct SharedRows {
  int offset;
  int pitch;
  int bytes;  ///< in each row
  int count;
};

/// Copies fewer than 16 bytes from shared to global memory, in aligned pieces of 8, 4, 2 and 1. A
/// head (`is_head`) ends at a multiple of 16, and a tail starts at one.
SUBTEXEL_DEVICE void store_part_of_chunk(std::uint8_t* first, int shared_offset, int count,
                                         bool is_head) {
  if (count == 0) return;
  const Chunk words = load_shared_unaligned(shared_offset);
  const auto store_piece = [&](auto piece) {
    constexpr int kBytes = sizeof piece;
    // To keep each piece aligned, a head stores its smallest piece first, and a tail its largest.
    const int before = is_head ? count & (kBytes - 1) : count & -(2 * kBytes);
    if ((count & kBytes) == 0) return;
    store(first + before, reinterpret<decltype(piece)>(shift_chunks(words, words, before)));
  };
  store_piece(Vector<std::uint32_t, 2>{});
  store_piece(std::uint32_t{});
  store_piece(std::uint16_t{});
  store_piece(std::uint8_t{});
}

/// The whole block copies `rows` to global memory at any alignment. `chunks` is at least the number
/// of whole chunks in a row.
template <Caching Kind = Caching::usual, class Stride>
SUBTEXEL_DEVICE void store_rows(const SharedRows& rows, const Divisor& chunks, std::uint8_t* target,
                                Stride stride) {
  const bool is_aligned =
      ((misalignment(target, kChunkBytes) | static_cast<int>(stride)) & (kChunkBytes - 1)) == 0;
  const auto store_chunk = [](std::uint8_t* to, const Chunk& chunk) {
    Kind == Caching::streaming ? store_streaming(to, chunk) : store(to, chunk);
  };
  const auto for_each_chunk = [&](const auto& copy) {
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < rows.count * chunks.value();
         index += block_threads()) {
      const auto [row, chunk] = chunks.divide(index);
      const int byte = chunk * kChunkBytes;
      copy(rows.offset + row * rows.pitch + byte,
           target + (std::int64_t{row} * stride + unsigned(byte)), rows.bytes - byte);
    }
  };
  if (is_aligned) {
    for_each_chunk([&](int from, std::uint8_t* to, int left) {
      if (left >= kChunkBytes) store_chunk(to, load_shared<Chunk>(from));
    });
    if (misalignment(rows.bytes, kChunkBytes) == 0) return;
  } else {
    for_each_chunk([&](int from, std::uint8_t* to, int left) {
      const int head = bytes_before_chunk(to);
      if (left < head + kChunkBytes) return;
      store_chunk(to + head, shift_chunks(load_shared<Chunk>(from),
                                          load_shared<Chunk>(from + kChunkBytes), head));
    });
  }
  if (rows.bytes < kChunkBytes) {
    SUBTEXEL_NO_UNROLL
    for (int row = warp_index(); row < rows.count; row += block_threads() >> 5) {
      store_ends_by_warp(target + std::int64_t{row} * stride, rows.offset + row * rows.pitch,
                         rows.bytes);
    }
    return;
  }
  // Each thread stores one unaligned end of a row. The block's last threads go first, since they
  // had the fewest chunks above.
  SUBTEXEL_NO_UNROLL
  for (int end = block_threads() - 1 - thread_index(); end < 2 * rows.count;
       end += block_threads()) {
    std::uint8_t* line = target + std::int64_t{end >> 1} * stride;
    const bool is_head = (end & 1) == 0;
    const int head = bytes_before_chunk(line);
    const int count = is_head ? head : misalignment(rows.bytes - head, kChunkBytes);
    const int byte = is_head ? 0 : rows.bytes - count;
    store_part_of_chunk(line + byte, rows.offset + (end >> 1) * rows.pitch + byte, count, is_head);
  }
}

}  // namespace subtexel::gpu
