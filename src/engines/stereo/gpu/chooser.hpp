// Chooses disparities as choice.hpp defines, in a block of one warp that goes along a row with u
// rising.
//
// For each pixel, the warp stores the totals in a slot of shared memory, and finds only the winning
// lane and the number of rivals. After a span of kSpan pixels, each lane finishes one of them, so
// the serial part of the choice runs in parallel.
//
// The warp also finds each right pixel's least key, for the left-right check. The right pixel that
// meets cell i at this step meets cell i - 1 at the next. So its key moves down by one cell at each
// step, and is complete when it reaches cell 0. The key's low half counts the steps since its total
// was taken, which by then is the cell that had that total.
#pragma once

#include "engines/stereo/choice.hpp"
#include "engines/stereo/gpu/cells.hpp"

namespace subtexel::detail::matching {

template <int K>
class Chooser {
 public:
  static constexpr int kSpan = lesser(gpu::kWarpSize, 256 / K);
  static constexpr int kSlotBytes = 2 * K * gpu::kWarpSize;
  static constexpr int kSharedBytes = kSpan * kSlotBytes;
  static_assert(kSpan <= kOverrun);
  using Slot = gpu::Vector<std::uint32_t, lesser(K / 2, 4)>;

  SUBTEXEL_DEVICE explicit Chooser(const MatchJob& job)
      : job_(job), padding_(padding_of<K>(job, kNoTotal)) {
    SUBTEXEL_UNROLL
    for (std::uint32_t& key : keys_) key = kNoKey;
  }

  static SUBTEXEL_DEVICE Cells<K> load_slot(int slot) {
    Cells<K> totals;
    SUBTEXEL_UNROLL
    for (int i = 0; i < K / 2; i += kSlotWords) {
      const auto part = gpu::load_shared<Slot>(own_offset(slot) + 4 * i);
      SUBTEXEL_UNROLL
      for (int j = 0; j < kSlotWords; ++j) totals.at[i + j] = part.at[j];
    }
    return totals;
  }

  static SUBTEXEL_DEVICE void store_slot(int slot, const Cells<K>& totals) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < K / 2; i += kSlotWords) {
      Slot part;
      SUBTEXEL_UNROLL
      for (int j = 0; j < kSlotWords; ++j) part.at[j] = totals.at[i + j];
      gpu::store_shared(own_offset(slot) + 4 * i, part);
    }
  }

  /// Takes the totals of the pixel `first` + `slot`, which may lie past the row's end.
  SUBTEXEL_DEVICE void take(int first, int slot, Cells<K> totals) {
    using namespace gpu;
    const int u = first + slot;
    store_slot(slot, totals);
    const std::uint32_t beyond = u < job_.width ? 0 : kNoTotal * kBothHalves;
    SUBTEXEL_UNROLL
    for (int i = 0; i < K / 2; ++i) totals.at[i] |= padding_.at[i] | beyond;

    const int winner = warp_min(least_in_lane(totals) * kWarpSize + lane_index());
    // Counts two rivals at once: limit + 0x8000 - total keeps its top bit if total <= limit.
    const std::uint32_t limits = (unsigned(rival_limit(job_, winner >> 5)) + 0x8000) * kBothHalves;
    std::uint32_t rivals = 0;
    SUBTEXEL_UNROLL
    for (const std::uint32_t pair : totals.at) rivals += ((limits - pair) & 0x80008000) >> 15;
    rivals = warp_sum(rivals);
    if (lane_index() == slot) {
      winner_ = winner;
      rivals_ = rivals;
    }

    const std::uint32_t next = from_next_lane(keys_[0]);
    SUBTEXEL_UNROLL
    for (int cell = 0; cell < K; ++cell) {
      const std::uint32_t pair = totals.at[half_of(cell) / 2];
      const std::uint32_t moved =
          cell + 1 < K ? keys_[cell + 1] : (lane_index() == kWarpSize - 1 ? kNoKey : next);
      keys_[cell] = lesser(moved + 1, half_of(cell) % 2 == 0 ? pair << 16 : pair & 0xFFFF0000);
    }
    const std::uint32_t complete = from_lane(keys_[0], 0);
    if (lane_index() == slot) right_key_ = complete;
  }

  /// Writes the choices and the completed right keys of the span that starts at `first`. Call it
  /// once take() has filled all slots.
  SUBTEXEL_DEVICE void finish_span(int first, int y) const {
    using namespace gpu;
    sync_warp();
    if (lane_index() < kSpan) atomic_min(&job_.right_keys(first + lane_index(), y), right_key_);
    if (lane_index() < kSpan && first + lane_index() < job_.width) {
      const auto total = [](int cell) -> int {
        return load_shared<std::uint16_t>(lane_index() * kSlotBytes + 2 * half_of(cell));
      };
      int cell = winner_ % kWarpSize * K;
      while (total(cell) != winner_ >> 5) ++cell;
      write_choice(job_, first + lane_index(), y, cell,
                   static_cast<int>((rivals_ & 0xFFFF) + (rivals_ >> 16)), total);
    }
    sync_warp();
  }

  /// Merges the keys that are incomplete after the pixel `last` into `right_keys`, and resets them.
  SUBTEXEL_DEVICE void finish_row(int last, int y) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < K; ++i) {
      const int cell = gpu::lane_index() * K + i;
      if (cell < job_.cells)
        gpu::atomic_min(&job_.right_keys(last + cell, y), keys_[i] + unsigned(cell));
      keys_[i] = kNoKey;
    }
  }

 private:
  static constexpr int kSlotWords = sizeof(Slot) / 4;

  static SUBTEXEL_DEVICE int own_offset(int slot) {
    return slot * kSlotBytes + gpu::lane_index() * 2 * K;
  }

  const MatchJob& job_;
  Cells<K> padding_;
  std::uint32_t keys_[K];
  int winner_ = 0;  // the least total * 32 + its lane
  std::uint32_t rivals_ = 0;
  std::uint32_t right_key_ = kNoKey;
};

}  // namespace subtexel::detail::matching
