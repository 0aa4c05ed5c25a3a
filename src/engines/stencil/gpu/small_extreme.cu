// Erode and dilate of bytes in squares of 3, 5 or 7. It uses no shared memory and no barrier, whose
// latency would dominate on a small image. A warp owns a tile of kExtremeRows rows, and each lane
// holds 4 bytes of each source row. A lane takes the vertical maxima in its registers, and gets the
// horizontal taps from later lanes by shuffles. So the last few lanes only supply taps.
#include "engines/stencil/gpu/small_extreme.hpp"

#include "engines/stencil/gpu/borders.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

using namespace gpu;

/// The running maxima of four bytes, by SIMD maxima of 16-bit halves. Each byte is compared in the
/// upper byte of a half. The lower byte only breaks ties, so it need not be cleared.
struct ByteMaxima {
  std::uint32_t even = 0;  // bytes 0 and 2, moved to the upper byte of each half
  std::uint32_t odd = 0;

  SUBTEXEL_DEVICE void add(std::uint32_t word) {
    even = max_halves(even, word << 8);
    odd = max_halves(odd, word);
  }
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t word() const {
    return permute_bytes(even, odd, 0x7351);
  }
};

struct SmallExtremeParams {
  StencilJob job;
  std::uint32_t flip;  ///< all ones for the least, which is the greatest of the complements
  int lead;            ///< bytes that a warp reads before its first result; whole words
  int warp_bytes;      ///< the bytes of each output row that a warp makes
  /// Whether the target's rows are aligned to words. If not, a warp computes one extra word of
  /// results, so that it can shift them and still store aligned words.
  bool target_has_words;
  Divisor channels;
  TileGrid grid;  ///< of warps
};

constexpr int kExtremeRows = 6;
constexpr int kExtremeWarps = 8;

/// With `IsGrey`, the taps' offsets are compile-time constants, and two shuffles serve all of them.
template <int Size, bool IsGrey>
struct SmallExtreme {
  static constexpr int kMaxThreads = kExtremeWarps * kWarpSize;
  static constexpr int kMinBlocks = 8;
  static constexpr int kSourceRows = kExtremeRows + Size - 1;
  using AwaitsItself = void;
  using Params = SmallExtremeParams;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const StencilJob& job = params.job;
    const Tile tile =
        params.grid.tile(static_cast<int>(block_index()) * kExtremeWarps + uniform_warp_index());
    if (tile.item >= job.target.count()) return;
    const int top = tile.row * kExtremeRows;
    const int byte = tile.column * params.warp_bytes + 4 * lane_index();
    std::uint32_t words[kSourceRows];
    // The fast path reads aligned words, which reach up to 3 bytes before the warp's own bytes and
    // 4 after them. So it needs that margin inside the row.
    const int first = tile.column * params.warp_bytes - params.lead;
    const bool is_inner = first >= 4 && first + 4 * kWarpSize + 4 <= job.row_elements();
    const std::uint8_t* origin = job.source.origin(tile.item);
    if (is_inner && top >= Size / 2 && top + kSourceRows - Size / 2 <= job.source.height) {
      read_words(origin + (top - Size / 2) * job.source.row_stride + (byte - params.lead),
                 job.source.row_stride, words);
    } else {
      read_column(params, origin, byte - params.lead, top, words);
    }
    std::uint8_t* target = job.target.origin(tile.item) + top * job.target.row_stride + byte;
    const bool is_own = 4 * lane_index() < params.warp_bytes;
    const bool is_spare = 4 * lane_index() == params.warp_bytes && !params.target_has_words;
    const int bytes = is_own || is_spare ? job.row_elements() - byte : 0;
    SUBTEXEL_UNROLL
    for (int row = 0; row < kExtremeRows; ++row, target += job.target.row_stride) {
      ByteMaxima down;
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Size; ++tap) down.add(words[row + tap] ^ params.flip);
      const std::uint32_t own = down.word();
      const std::uint32_t neighbours[] = {own, IsGrey ? from_lane(own, lane_index() + 1) : 0,
                                          IsGrey ? from_lane(own, lane_index() + 2) : 0};
      ByteMaxima across;
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Size; ++tap) {
        const int distance =
            IsGrey ? 4 + tap - Size / 2 : params.lead + (tap - Size / 2) * job.source.channels;
        const auto word = [&](int later) {
          return IsGrey ? neighbours[later] : from_lane(own, lane_index() + later);
        };
        across.add(funnel_shift(word(distance >> 2), word((distance >> 2) + 1), 8 * distance));
      }
      const std::uint32_t result = across.word() ^ params.flip;
      if (top + row >= job.target.height) break;
      if (params.target_has_words && bytes >= 4) {
        store(target, result);
      } else if (is_inner && !params.target_has_words) {
        const int head = -misalignment(target, 4) & 3;
        const std::uint32_t shifted = funnel_shift(result, from_next_lane(result), 8 * head);
        if (is_own) store(target + head, shifted);
      } else {
        SUBTEXEL_UNROLL
        for (int i = 0; i < 4; ++i) {
          if (i < bytes) store(target + i, static_cast<std::uint8_t>(result >> 8 * i));
        }
      }
    }
  }

  static SUBTEXEL_DEVICE void read_words(const std::uint8_t* from, std::int64_t stride,
                                         std::uint32_t (&words)[kSourceRows]) {
    if (lane_index() < kSourceRows) prefetch_line(from + lane_index() * stride);
    if (lane_index() >= kWarpSize - kSourceRows)
      prefetch_line(from + (kWarpSize - 1 - lane_index()) * stride);
    await_earlier_kernels();
    if (((misalignment(from, 4) | stride) & 3) == 0) {
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < kSourceRows; ++tap, from += stride)
        words[tap] = load<std::uint32_t>(from);
      return;
    }
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kSourceRows; ++tap, from += stride) {
      const std::uint8_t* aligned = aligned_down(from, 4);
      words[tap] = funnel_shift(load<std::uint32_t>(aligned), load<std::uint32_t>(aligned + 4),
                                8 * misalignment(from, 4));
    }
  }

  // For tiles at the image's edges. Reads four bytes, from offset `byte` on, of each source row
  // under the tile, and applies the border rule to each.
  static SUBTEXEL_DEVICE void read_column(const Params& params, const std::uint8_t* origin,
                                          int byte, int top, std::uint32_t (&words)[kSourceRows]) {
    const StencilJob& job = params.job;
    int rows[kSourceRows];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kSourceRows; ++tap) rows[tap] = row_at(job, top, tap);
    int columns[4];
    std::uint32_t fill = 0;
    SUBTEXEL_UNROLL
    for (int i = 0; i < 4; ++i) {
      // Adding 16 pixels keeps the dividend from being negative.
      const auto [x, c] = params.channels.divide(byte + i + 16 * job.source.channels);
      columns[i] = index_within(x - 16, job.source.width, job.border) * job.source.channels + c;
      fill |= job.fill.bits[c] << 8 * i;
    }
    const auto line = [&](int tap) { return origin + rows[tap] * job.source.row_stride; };
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kSourceRows; ++tap) {
      if ((rows[tap] | columns[0]) >= 0) prefetch_line(line(tap) + columns[0]);
    }
    await_earlier_kernels();
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < kSourceRows; ++tap) {
      words[tap] = 0;
      SUBTEXEL_UNROLL
      for (int i = 0; i < 4; ++i) {
        const std::uint32_t level = (rows[tap] | columns[i]) < 0
                                        ? unsigned(byte_of(fill, i))
                                        : load<std::uint8_t>(line(tap) + columns[i]);
        words[tap] += level << 8 * i;
      }
    }
  }
};

}  // namespace
}  // namespace stencil

bool small_extreme_on_gpu(ContextState& state, const StencilJob& job, Reduction reduction) {
  using namespace stencil;
  if (reduction == Reduction::mean || job.source.type != Type::uint8 ||
      job.size.width != job.size.height || !is_small_side(job.size.width)) {
    return false;
  }
  const int lead = round_up(job.size.width / 2 * job.source.channels, 4);
  const bool has_words = rows_aligned(job.target, 4);
  const int warp_bytes = 4 * kWarpSize - 2 * lead - (has_words ? 0 : 4);
  const SmallExtremeParams params{job,
                                  reduction == Reduction::least ? ~0U : 0U,
                                  lead,
                                  warp_bytes,
                                  has_words,
                                  Divisor(job.source.channels),
                                  {Divisor(divide_up(job.row_elements(), warp_bytes)),
                                   Divisor(divide_up(job.target.height, kExtremeRows))}};
  const LaunchShape shape{divide_up(params.grid.blocks(job.target.count()), kExtremeWarps),
                          kExtremeWarps * kWarpSize};
  with_small_side(job.size.width, [&](auto size) {
    constexpr int kSize = decltype(size)::value;
    (job.source.channels == 1 ? launch<SmallExtreme<kSize, true>>
                              : launch<SmallExtreme<kSize, false>>)(state.queue(), shape, params);
  });
  return true;
}

}  // namespace subtexel::detail
