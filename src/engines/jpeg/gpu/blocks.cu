// Each thread decodes one 8x8 block's AC codes into shared memory, dequantises them, and runs the
// inverse DCT in its registers. A thread block takes neighbouring blocks of one component. Those
// tend to have similar numbers of codes, which limits divergence.
#include "engines/jpeg/dct.hpp"
#include "engines/jpeg/gpu/coefficients.hpp"
#include "engines/jpeg/gpu/symbols.hpp"
#include "gpu/launch.hpp"
#include "gpu/rows.hpp"

namespace subtexel::detail::jpeg {
namespace {

using namespace gpu;

struct BlocksParams {
  const Scan* scans;
  const BlockRange* ranges;
  RaggedGrid grid;
};

struct StreamWords {
  const std::uint8_t* stream;

  SUBTEXEL_DEVICE std::uint32_t operator()(int word) const {
    return big_endian(load<std::uint32_t>(stream + 4 * static_cast<unsigned>(word)));
  }
};

struct DecodeBlocks {
  static constexpr int kMaxThreads = kBlockThreads;
  static constexpr int kMinBlocks = 3;
  static constexpr int kLookup = kBlockThreads * Coefficients::kThreadBytes;
  static constexpr int kQuantisers = kLookup + sizeof(Lookup);
  static constexpr int kSharedBytes = kQuantisers + kCoefficients;
  /// If the magnitudes of a block's dequantised coefficients sum to less than this, neither our
  /// 32-bit sums nor libjpeg's 16-bit arithmetic can overflow. Real pictures stay below half of it.
  static constexpr int kMostMagnitudes = 1 << 14;
  using Params = BlocksParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const auto [item, part] = params.grid.place();
    const BlockRange& range = params.ranges[item];
    const Scan& scan = params.scans[range.scan];
    if (!scan.status->is_indexed()) return;
    copy_to_shared(kLookup, scan.lookups + 2 * range.component.pair + 1, sizeof(Lookup));
    copy_to_shared(kQuantisers, range.quantisers, kCoefficients);
    SUBTEXEL_UNROLL
    for (int turn = 0; turn < Coefficients::kThreadBytes / kChunkBytes; ++turn)
      store_shared((turn * kBlockThreads + thread_index()) * kChunkBytes, Chunk{});

    const int block = part * kBlockThreads + thread_index();
    const auto [row_in_range, column_in_range] =
        range.columns.divide(lesser(block, range.count - 1));
    const int column = range.left + column_in_range;
    const int row = range.top + row_in_range;
    const int entry = entry_of(range, column, row);
    const int dc = dc_of(scan, range, entry);
    const BitReader bits(StreamWords{scan.stream},
                         load_at(scan.positions, range.first_entry + entry));
    sync_block();
    if (block >= range.count) return;

    const int side = range.side;
    const Samples& plane = range.plane;
    std::uint8_t* samples = plane.samples + std::int64_t{row} * side * plane.pitch + column * side;
    bool fits = dequantise(dc, bits, side > 1) < kMostMagnitudes;
    if (side == 8) fits &= transform<8>(samples, plane.pitch);
    if (side == 4) fits &= transform<4>(samples, plane.pitch);
    if (side == 2) fits &= transform<2>(samples, plane.pitch);
    if (side == 1) fits &= store_row<1>({((Coefficients()[0] + 4) >> 3) + 128}, samples);
    if (!fits) store(&scan.status->overflows, 1);
  }

  // A block's number among those of its component, in the stream's order. A sampling factor is 1 or
  // 2, so the factor less 1 serves both as a shift and as a mask.
  static SUBTEXEL_DEVICE int entry_of(const BlockRange& range, int column, int row) {
    const int across = range.component.across - 1;
    const int down = range.component.down - 1;
    const int mcu = (row >> down) * range.mcu_columns + (column >> across);
    return ((mcu << down | (row & down)) << across) | (column & across);
  }

  // A block's DC value. The prediction restarts in each segment but the prefix sums do not, so the
  // sum before the block's segment is subtracted.
  static SUBTEXEL_DEVICE int dc_of(const Scan& scan, const BlockRange& range, int entry) {
    const std::uint32_t* sums = scan.dc_sums + range.first_entry;
    const int first = entry - range.segment_entries.divide(entry).remainder;
    return static_cast<std::int16_t>(load_at(sums, entry) -
                                     (first == 0 ? 0 : load_at(sums, first - 1)));
  }

  // Decodes a block into this thread's Coefficients, in zigzag order, and returns the sum of their
  // magnitudes. index.cu has already validated the codes.
  static SUBTEXEL_DEVICE int dequantise(int dc, BitReader<StreamWords> bits, bool needs_ac) {
    const Coefficients coefficients;
    int magnitudes = 0;
    const auto put = [&](int zigzag, int value) {
      const int product = value * load_shared<std::uint8_t>(kQuantisers + zigzag);
      coefficients.set(zigzag, product);
      magnitudes += abs(product);
    };
    put(0, dc);
    for (int zigzag = needs_ac ? 1 : kCoefficients; zigzag < kCoefficients;) {
      const std::uint32_t window = bits.window();
      const Symbol symbol = look_up(kLookup, window, false);
      bits.skip(symbol.bits());
      zigzag += symbol.step();
      if (zigzag <= kCoefficients) put(zigzag - 1, symbol.value(window));
    }
    return magnitudes;
  }

  // The inverse DCT, down the columns and then along the rows. Returns false where libjpeg's SIMD
  // code would saturate, since the results could then differ.
  template <int Side>
  static SUBTEXEL_DEVICE bool transform(std::uint8_t* samples, int pitch) {
    constexpr int kShift = Side == 8 ? 11 : (Side == 4 ? 12 : 13);
    constexpr int kLastShift = kShift + 7;
    const Coefficients coefficients;
    int between[Side][kBlockSide];
    // `excess` flags results of the first pass outside +-2^14. An 8x8 transform needs no such test,
    // because store_row()'s test of the final range implies it.
    unsigned excess = 0;
    SUBTEXEL_UNROLL
    for (int x = 0; x < kBlockSide; ++x) {
      int frequencies[kBlockSide];
      int column[Side];
      SUBTEXEL_UNROLL
      for (int y = 0; y < kBlockSide; ++y) frequencies[y] = coefficients[zigzag_index(y, x)];
      inverse_dct(frequencies, 1 << (kShift - 1), kShift, column);
      SUBTEXEL_UNROLL
      for (int y = 0; y < Side; ++y) {
        between[y][x] = column[y];
        if (Side < 8) excess |= static_cast<unsigned>(column[y] + (1 << 14)) >> 15;
      }
    }
    bool fits = excess == 0;
    SUBTEXEL_UNROLL
    for (int y = 0; y < Side; ++y) {
      int levels[Side];
      inverse_dct(between[y], 257 << (kLastShift - 1), kLastShift, levels);
      fits &= store_row(levels, samples + y * pitch);
    }
    return fits;
  }

  // Clamps and stores a row. Returns false if a level is outside 128 - 512..128 + 511, where
  // libjpeg's portable and SIMD code disagree.
  template <int Side>
  static SUBTEXEL_DEVICE bool store_row(const int (&levels)[Side], std::uint8_t* samples) {
    unsigned seen = 0;
    SUBTEXEL_UNROLL
    for (const int level : levels) seen |= static_cast<unsigned>(level - 128 + 512);
    const auto word = [&](int first) {
      const auto at = [&](int x) { return first + x < Side ? levels[(first + x) % Side] : 0; };
      return pack_saturated(at(0), at(1), pack_saturated(at(2), at(3), 0));
    };
    if constexpr (Side == 8) {
      store(samples, Vector<std::uint32_t, 2>{{word(0), word(4)}});
    } else {
      store(samples, static_cast<Unit<Side>>(word(0)));
    }
    return seen < 1024;
  }
};

}  // namespace

void decode_blocks(Queue& queue, const ScanList& list, const BlockRange* ranges,
                   const RaggedGrid& parts) {
  launch<DecodeBlocks>(queue, {parts.blocks, kBlockThreads, DecodeBlocks::kSharedBytes},
                       {list.scans, ranges, parts});
}

}  // namespace subtexel::detail::jpeg
