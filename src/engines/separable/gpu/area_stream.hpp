// How source rows reach the area kernel.
#pragma once

#include "engines/separable/gpu/area_kernel.hpp"

namespace subtexel::detail::area {

/// Copies `count` taps to shared memory, and ends with a barrier. Reading them from global memory
/// in the loop would queue behind the rows in flight, even on a cache hit.
SUBTEXEL_DEVICE void stage_taps(const Params& params, int first, int count) {
  using namespace gpu;
  SUBTEXEL_NO_UNROLL
  for (int index = thread_index(); index < count; index += block_threads()) {
    Tap tap = load_at(params.taps, first + index);
    tap.row *= params.source.row_stride;
    store_shared(index * kTapBytes, tap);
  }
  sync_block();
}

/// A thread's 16 bytes of the source row under each staged tap, fetched kRingRows taps ahead.
/// All lanes of a warp call it together.
class RowStream {
 public:
  static constexpr int kElements = gpu::kChunkBytes;

  /// `element` is the index of the thread's first byte in a row, and the strip's bytes end at
  /// `end_element`. Calls await_earlier_kernels(), and starts the first kRingRows copies.
  SUBTEXEL_DEVICE RowStream(const Params& params, const std::uint8_t* origin, int element,
                            int end_element, int taps)
      : params_(params),
        column_(origin + element),
        element_(element),
        ring_(params.shared.ring + gpu::warp_index() * kRingRows * kRingLineBytes +
              gpu::lane_index() * gpu::kChunkBytes) {
    const bool shifted = !params.rows_are_congruent;
    wanted_taps_ = element < end_element + (shifted ? 2 * kElements : 0) ? taps : 0;
    // A chunk may reach past the end of its row, as long as it stays within the image's memory.
    // Only threads that might leave that memory check each copy.
    const std::int64_t first = column_ - origin + row_of(0);
    const std::int64_t last = column_ - origin + row_of(taps - 1);
    const int slack = shifted ? gpu::kSectorBytes : 0;
    const bool inside = lesser(first, last) - slack >= params.readable.begin &&
                        greater(first, last) + gpu::kChunkBytes + slack <= params.readable.end;
    unchecked_taps_ = inside ? wanted_taps_ : 0;
    gpu::await_earlier_kernels();
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < kRingRows; ++tap) shifted ? fetch<true>(tap) : fetch<false>(tap);
  }

  struct Taken {
    gpu::Chunk bytes;
    Tap tap;
  };

  /// Waits for the next tap's row, returns the thread's 16 bytes of it, and starts the next copy.
  /// `Shifted` is for rows that are not congruent. The ring then holds whole aligned sectors, and a
  /// thread's bytes start shift_of(row) bytes, 0 to 31, after the chunk that it copied.
  template <bool Shifted>
  SUBTEXEL_DEVICE Taken take() {
    using namespace gpu;
    await_copies(kRingRows - 1);
    if (Shifted) sync_warp();
    const auto tap = load_shared<Tap>(next_ * kTapBytes);
    const int shift = Shifted ? shift_of(tap.row) : 0;
    const int first = slot(next_) + (shift & kChunkBytes);
    auto bytes = load_shared<Chunk>(first);
    if (Shifted) {
      bytes = shift_chunks(bytes, load_shared<Chunk>(first + kChunkBytes), shift % kChunkBytes);
      sync_warp();
    }
    fetch<Shifted>(next_++ + kRingRows);
    return {bytes, tap};
  }

 private:
  [[nodiscard]] SUBTEXEL_DEVICE const std::uint8_t* origin() const { return column_ - element_; }

  // How far the warp's bytes of a row start past a sector's boundary.
  [[nodiscard]] SUBTEXEL_DEVICE int shift_of(std::int64_t row) const {
    return gpu::misalignment(column_ + row - gpu::lane_index() * gpu::kChunkBytes,
                             gpu::kSectorBytes);
  }

  [[nodiscard]] SUBTEXEL_DEVICE int slot(int tap) const {
    return ring_ + (tap & (kRingRows - 1)) * kRingLineBytes;
  }

  [[nodiscard]] SUBTEXEL_DEVICE std::int64_t row_of(int tap) const {
    return gpu::load_shared<std::int64_t>(tap * kTapBytes);
  }

  template <bool Shifted>
  SUBTEXEL_DEVICE void fetch(int tap) const {
    using namespace gpu;
    const auto for_each_chunk = [&](const auto& copy) {
      const std::int64_t row = row_of(tap);
      const std::uint8_t* chunk = column_ + row - (Shifted ? shift_of(row) : 0);
      copy(slot(tap), chunk);
      if (Shifted && lane_index() >= kWarpSize - 2)
        copy(slot(tap) + kSectorBytes, chunk + kSectorBytes);
    };
    if (tap < unchecked_taps_) {
      for_each_chunk(
          [](int shared, const std::uint8_t* chunk) { copy_to_shared_async(shared, chunk); });
    } else if (tap < wanted_taps_) {
      for_each_chunk([this](int shared, const std::uint8_t* chunk) {
        copy_readable(shared, chunk, origin(), params_.readable);
      });
    }
    commit_copies();
  }

  const Params& params_;
  const std::uint8_t* column_;
  int element_;
  int ring_;
  int wanted_taps_;
  int unchecked_taps_;
  int next_ = 0;
};

}  // namespace subtexel::detail::area
