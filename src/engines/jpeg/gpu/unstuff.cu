// From a scan's bytes to a plain stream of bits. In the file, each data byte FF is followed by a
// zero, and FF before anything else starts a marker. Every marker ends a segment. One kernel counts
// what each piece keeps, and the next moves it behind what the earlier pieces kept.
#include "base/bits.hpp"
#include "engines/jpeg/gpu/decoder.hpp"
#include "gpu/block_sums.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

constexpr int kPieceThreads = kPieceBytes / kChunkBytes;

struct UnstuffParams {
  const Scan* scans;
  RaggedGrid grid;
  Divisor piece_chunks;
};

/// A thread's 16 bytes of the scan. Bit i of each mask stands for byte i.
struct StuffedChunk {
  SUBTEXEL_DEVICE StuffedChunk(const Scan& scan, int piece) {
    const int first = piece * kPieceBytes + thread_index() * kChunkBytes;
    if (first >= scan.stuffed_bytes) return;
    const std::uint8_t* address = scan.stuffed + first;
    bytes = load<Chunk>(address);
    const bool follows_ff = first > 0 && load<std::uint8_t>(address - 1) == 0xFF;
    std::uint32_t zeros = load<std::uint8_t>(address + kChunkBytes) == 0 ? 1U << kChunkBytes : 0;
    std::uint32_t ffs = 0;
    SUBTEXEL_UNROLL
    for (int word = 0; word < 4; ++word) {
      zeros |= zero_bytes(bytes.at[word]) << 4 * word;
      ffs |= zero_bytes(~bytes.at[word]) << 4 * word;
    }
    const std::uint32_t after_ff = ffs << 1 | (follows_ff ? 1 : 0);
    const std::uint32_t present = (1U << lesser(scan.stuffed_bytes - first, kChunkBytes)) - 1;
    const std::uint32_t stuffed_ffs = ffs & zeros >> 1;
    kept = (stuffed_ffs | ~(ffs | after_ff)) & present;
    markers = after_ff & ~(ffs | zeros) & present;
    ambiguous = stuffed_ffs & after_ff & present;
  }

  /// The number of kept bytes in the low 16 bits, and the number of markers in the high 16.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t counts() const {
    return static_cast<std::uint32_t>(count_bits(kept) | count_bits(markers) << 16);
  }

  // Returns a 4-bit mask of the bytes that are 0. Those get their top bit set, and the product
  // moves the four top bits next to each other.
  static SUBTEXEL_DEVICE std::uint32_t zero_bytes(std::uint32_t word) {
    const std::uint32_t tops = ~(((word & 0x7F7F7F7F) + 0x7F7F7F7F) | word) & 0x80808080;
    return tops * 0x204081 >> 28;
  }

  Chunk bytes = {};
  std::uint32_t kept = 0;
  std::uint32_t markers = 0;
  std::uint32_t ambiguous = 0;  ///< FF FF 00, which libjpeg does not always read in the same way
};

struct CountPiece {
  static constexpr int kMaxThreads = kPieceThreads;
  static constexpr int kMinBlocks = 3;
  using Params = UnstuffParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, piece] = params.grid.place();
    const Scan& scan = params.scans[item];
    const std::uint32_t counts = block_total(StuffedChunk(scan, piece).counts(), 0);
    if (thread_index() != 0) return;
    store(scan.piece_counts + piece, counts);
    if (piece == 0) store(scan.status, Status{});
  }
};

struct UnstuffPiece {
  static constexpr int kMaxThreads = kPieceThreads;
  static constexpr int kMinBlocks = 3;
  static constexpr int kSharedBytes = kBlockSumBytes + kPieceBytes + 2 * kChunkBytes;
  using Params = UnstuffParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, piece] = params.grid.place();
    const Scan& scan = params.scans[item];
    const StuffedChunk chunk(scan, piece);
    std::uint32_t bytes_before = 0;
    std::uint32_t markers_before = 0;
    for (int earlier = thread_index(); earlier < piece; earlier += kMaxThreads) {
      const std::uint32_t counts = load_at(scan.piece_counts, earlier);
      bytes_before += counts & 0xFFFF;
      markers_before += counts >> 16;
    }
    const auto first_byte = static_cast<int>(block_total(bytes_before, 0));
    const auto first_segment = static_cast<int>(block_total(markers_before, 0));
    if (first_segment >= scan.segments) return;

    const BlockSums sums = block_sums(chunk.counts(), 0);
    const auto own_byte = static_cast<int>(sums.before & 0xFFFF);
    int next = kBlockSumBytes + own_byte;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kChunkBytes; ++i) {
      if ((chunk.kept >> i & 1) != 0)
        store_shared(next++, static_cast<std::uint8_t>(chunk.bytes.at[i / 4] >> i % 4 * 8));
    }
    end_segments(scan, chunk, piece, first_byte + own_byte,
                 first_segment + static_cast<int>(sums.before >> 16));
    sync_block();
    store_rows({kBlockSumBytes, 0, static_cast<int>(sums.total & 0xFFFF), 1}, params.piece_chunks,
               scan.stream + first_byte, 0);
  }

  // Records the bit at which each segment ends, and checks its marker. Restart markers must cycle
  // through D0 to D7, but any marker may end the last segment.
  static SUBTEXEL_DEVICE void end_segments(const Scan& scan, const StuffedChunk& chunk, int piece,
                                           int first_byte, int segment) {
    std::uint32_t left = chunk.markers | chunk.ambiguous;
    for (; left != 0 && segment < scan.segments; left &= left - 1, ++segment) {
      const int i = trailing_zeros(left);
      const int marker =
          load<std::uint8_t>(scan.stuffed + piece * kPieceBytes + thread_index() * kChunkBytes + i);
      const bool is_last = segment == scan.segments - 1;
      if (is_last ? marker == 0xFF : marker != 0xD0 + segment % 8)
        store(&scan.status->is_damaged, 1);
      const int end = first_byte + count_bits(chunk.kept & ((1U << i) - 1));
      store(scan.segment_ends + segment, 8 * end);
      if (is_last) store(&scan.status->stream_bytes, end);
    }
  }
};

}  // namespace

void unstuff(Queue& queue, const ScanList& list, const RaggedGrid& pieces) {
  const UnstuffParams params{list.scans, pieces, Divisor(kPieceThreads)};
  launch<CountPiece>(queue, {pieces.blocks, kPieceThreads, kBlockSumBytes}, params);
  launch<UnstuffPiece>(queue, {pieces.blocks, kPieceThreads, UnstuffPiece::kSharedBytes}, params);
}

}  // namespace subtexel::detail::jpeg
