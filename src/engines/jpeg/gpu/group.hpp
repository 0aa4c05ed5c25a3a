// What synchronise.cu and index.cu share. To walk the stream is to follow its Huffman symbols
// without keeping the coefficients. A thread block holds one group of stretches in shared memory,
// and each thread walks one stretch.
#pragma once

#include "engines/jpeg/gpu/symbols.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {

/// All of a Huffman decoder's state, and the blocks that it has finished.
struct Walk {
  int position;  ///< from the group's first bit
  int zigzag;    ///< the next coefficient
  int place;     ///< of the block in its MCU
  int blocks;

  static constexpr std::uint32_t kStateMask = 0xFFFF;

  /// Packs the walk's exit, which is its state at the first symbol that starts at or after `edge`.
  /// Bits 0-4 hold the distance past the edge, 5-10 the zigzag index, 11-14 the place, and 16-31
  /// the blocks finished. The low 16 bits are the entry state of the next stretch, and a scan
  /// starts in the state 0.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t exit_at(int edge) const {
    return static_cast<std::uint32_t>(greater(position - edge, 0) | zigzag << 5 | place << 11 |
                                      blocks << 16);
  }

  static SUBTEXEL_DEVICE Walk entering(int edge, std::uint32_t state) {
    const auto fields = static_cast<int>(state);
    return {edge + (fields & 31), fields >> 5 & 63, fields >> 11 & 15, 0};
  }

  static SUBTEXEL_DEVICE std::uint32_t blocks_in(std::uint32_t exit) { return exit >> 16; }
};

struct GroupParams {
  const Scan* scans;
  gpu::RaggedGrid grid;
};

/// Reads the group's stream from shared memory. A padding word after each stretch puts the
/// stretches' starts in different banks, which avoids bank conflicts.
struct GroupWords {
  static constexpr SUBTEXEL_SHARED int offset_of(int word) {
    return 4 * (word + static_cast<int>(unsigned(word) / (kStretchBits / 32)));
  }

  SUBTEXEL_DEVICE std::uint32_t operator()(int word) const {
    return gpu::load_shared<std::uint32_t>(offset_of(word));
  }
};

/// Shared memory holds the group's bits, then kOwnBytes for the kernel, and then the lookups.
class Group {
 public:
  static constexpr int kOwn = round_up(GroupWords::offset_of((kGroupBytes + kSpareBytes) / 4), 16);
  static constexpr int kOwnBytes = 8 * kGroupStretches + 256;
  static constexpr int kLookups = kOwn + kOwnBytes;
  static constexpr int kLookupBytes = sizeof(Lookup);

  static int shared_bytes(const ScanList& list) {
    return kLookups + 2 * list.most_pairs * kLookupBytes;
  }

  SUBTEXEL_DEVICE Group(const Scan& scan, int index)
      : scan_(scan),
        index_(index),
        bytes_(gpu::load<int>(&scan.status->stream_bytes) - index * kGroupBytes),
        pair_at_place_(scan.pair_at_place) {}

  /// The grid is sized for the scan before unstuffing, so a file's last groups may be empty.
  [[nodiscard]] SUBTEXEL_DEVICE bool exists() const { return bytes_ > 0; }
  [[nodiscard]] SUBTEXEL_DEVICE bool has_stretch(int stretch) const {
    return stretch * (kStretchBits / 8) < bytes_;
  }
  [[nodiscard]] SUBTEXEL_DEVICE int first_bit() const { return index_ * (8 * kGroupBytes); }
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t* exits() const {
    return scan_.exits + index_ * kGroupStretches;
  }

  /// The state in which the stretch before this one ended.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t entry_of(int stretch) const {
    return index_ + stretch == 0 ? 0 : gpu::load_at(exits(), stretch - 1) & Walk::kStateMask;
  }

  /// Copies the group's bits and the lookups to shared memory. All threads call this, and the
  /// caller must put a barrier after it.
  SUBTEXEL_DEVICE void load() const {
    using namespace gpu;
    copy_to_shared(kLookups, scan_.lookups, 2 * scan_.pairs * kLookupBytes);
    const std::uint8_t* first = scan_.stream + index_ * kGroupBytes;
    const int bytes = lesser(bytes_, kGroupBytes) + kSpareBytes;
    constexpr int kTurnBytes = kGroupStretches * kChunkBytes;
    constexpr int kTurns = divide_up(kGroupBytes + kSpareBytes, kTurnBytes);
    Chunk chunks[kTurns] = {};
    SUBTEXEL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int byte = turn * kTurnBytes + thread_index() * kChunkBytes;
      if (byte < bytes) chunks[turn] = gpu::load<Chunk>(first + byte);
    }
    SUBTEXEL_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int byte = turn * kTurnBytes + thread_index() * kChunkBytes;
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) {
        if (byte < kGroupBytes + kSpareBytes)
          store_shared(GroupWords::offset_of(byte / 4) + 4 * i, big_endian(chunks[turn].at[i]));
      }
    }
  }

  /// The DC lookup of a place in the MCU. The AC one follows it.
  [[nodiscard]] SUBTEXEL_DEVICE int dc_lookup(int place) const {
    return kLookups + static_cast<int>(pair_at_place_ >> 2 * place & 3) * (2 * kLookupBytes);
  }

  /// How many places in the MCU a walk distinguishes. If all components share one pair of codes, a
  /// wrong place would never be corrected, but it does not affect the walk either. So it stays 0.
  [[nodiscard]] SUBTEXEL_DEVICE int distinct_places() const {
    return scan_.pairs == 1 ? 1 : scan_.places;
  }

  [[nodiscard]] SUBTEXEL_DEVICE int end_of(int segment) const {
    return gpu::load_at(scan_.segment_ends, segment) - first_bit();
  }

  /// The first segment that ends after `position`, or the last one.
  [[nodiscard]] SUBTEXEL_DEVICE int segment_at(int position) const {
    int low = 0;
    for (int high = scan_.segments - 1; low < high;) {
      const int middle = (low + high) / 2;
      if (end_of(middle) > position) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

 private:
  const Scan& scan_;
  int index_;
  int bytes_;  // to the stream's end
  std::uint32_t pair_at_place_;
};

}  // namespace subtexel::detail::jpeg
