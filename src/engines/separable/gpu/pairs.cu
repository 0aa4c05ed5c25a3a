// The 8-bit resizes that have two taps along each axis: OpenCV's linear one, and ours without
// antialiasing. An output pixel reads only four source pixels, so threads share no pixels, and rows
// between the taps are never read. A warp owns a tile of 32 columns, and each lane goes down one of
// them, kPairRows rows at a time.
#include "engines/separable/gpu/general_io.hpp"
#include "gpu/launch.hpp"

namespace subtexel::detail::general {
namespace {

using namespace gpu;

constexpr int kPairBytes = sizeof(TapPair);

template <int Channels, class Source>
class PairResize {
 public:
  static constexpr int kMaxThreads = kPairWarps * kWarpSize;
  static constexpr int kMinBlocks = lesser(2 * Source::kMinBlocks, 7);
  using AwaitsItself = void;
  using Params = general::Params;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    params.lookahead.request();
    const Tile tile =
        params.grid.tile(static_cast<int>(block_index()) * kPairWarps + uniform_warp_index());
    if (tile.item >= params.items) return;
    const Item item(params, tile.item);
    const Entry& entry = item.entry;
    const int top = tile.row * params.tile_height;
    const int bottom = lesser(top + params.tile_height, entry.y.size);
    if (tile.column * kWarpSize >= entry.x.size || top >= bottom) return;
    if (params.tables_are_fresh) await_earlier_kernels();
    Tile pixel{tile.column * kWarpSize + lane_index(), top, item.index};
    const auto x = entry.x.window<TapPair>(params.tables, lesser(pixel.column, entry.x.size - 1));
    // A table load inside the loops would queue behind other warps' pixel loads. So each lane reads
    // one row's taps now, and the loops take them from shared memory.
    const auto own_row =
        entry.y.window<TapPair>(params.tables, lesser(top + lane_index(), bottom - 1));
    store_shared(thread_index() * kPairBytes, own_row);
    sync_warp();
    const bool stores_bytes = params.is_plain && params.target_alignment > 0;
    const Batch& source = entry.route.source.main;
    const Arithmetic math{params.is_opencvs};
    const bool has_words = reads_words(params, source, x, own_row);
    const std::uint8_t* column = in_registers(item.origin(source) + x.index[0] * Channels);
    const auto stride = static_cast<unsigned>(source.row_stride);
    TapPair y[kPairRows];
    int values[kPairRows][Channels];
    const auto read_rows = [&](int first) {
      SUBTEXEL_UNROLL
      for (int row = 0; row < kPairRows; ++row)
        y[row] = load_shared<TapPair>((warp_index() * kWarpSize + first - top + row) * kPairBytes);
    };
    // The usual case, with packed rows on both sides, has its own loop, so that the general case's
    // state takes up no registers there.
    if (has_words && stores_bytes) {
      ByteTarget target(params, item, pixel);
      SUBTEXEL_NO_UNROLL
      for (int first = top; first < bottom; first += kPairRows) {
        read_rows(first);
        blend_words(column, stride, both_weights(x), math, y, values);
        target.store_rows(values, bottom - first);
      }
      return;
    }
    SUBTEXEL_NO_UNROLL
    for (; pixel.row < bottom; pixel.row += kPairRows) {
      read_rows(pixel.row);
      if (has_words) {
        blend_words(column, stride, both_weights(x), math, y, values);
      } else {
        blend_bytes(Source(params.load, entry.route, item.index), math, x, y, values);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kPairRows * Channels; ++i) values[i / Channels][i % Channels] >>= 16;
      if (pixel.column < entry.x.size)
        store_finished<std::uint8_t>(params.store, entry.route, pixel, values, bottom - pixel.row);
    }
  }

 private:
  static SUBTEXEL_DEVICE std::uint32_t both_weights(const TapPair& taps) {
    return unsigned(taps.weight[0]) + (unsigned(taps.weight[1]) << 16);
  }

  /// The weights are never negative, so no sum needs clamping.
  struct Arithmetic {
    /// The start of a horizontal sum: one half for rounding, or 0 for OpenCV, which truncates.
    [[nodiscard]] SUBTEXEL_DEVICE int half() const { return is_opencvs ? 0 : 1 << 15; }

    /// The vertical pass, from the horizontal sums of each output's two source rows. Each result is
    /// left in bits 16 to 23 of its value.
    SUBTEXEL_DEVICE void finish(const TapPair (&y)[kPairRows],
                                const int (&sums)[kPairRows][2][Channels],
                                int (&values)[kPairRows][Channels]) const {
      const auto for_each_value = [&](const auto& blend) {
        SUBTEXEL_UNROLL
        for (int i = 0; i < kPairRows * Channels; ++i) {
          const int row = i / Channels;
          values[row][i % Channels] =
              blend(y[row], sums[row][0][i % Channels], sums[row][1][i % Channels]);
        }
      };
      if (is_opencvs) {
        for_each_value([](const TapPair& taps, int first, int second) {
          return blend_rows(taps, first >> 4, second >> 4) << 16;
        });
      } else {
        for_each_value([](const TapPair& taps, int first, int second) {
          const std::uint32_t bytes = permute_bytes(unsigned(first), unsigned(second), 0x62);
          return static_cast<int>(weigh_byte_pair(both_weights(taps), bytes, 0, 1 << 15));
        });
      }
    }

    bool is_opencvs;
  };

  static constexpr int kWords = divide_up(2 * Channels, 4);  // of a pair of pixels

  // Whether the warp can load its pixels as aligned 32-bit words. Those reach a few bytes beyond
  // the pixels, which is unsafe only at the start of the first row and the end of the last. All
  // lanes call this, each with the taps of one column and one row of the tile, and get the same
  // answer.
  static SUBTEXEL_DEVICE bool reads_words(const Params& params, const Batch& source,
                                          const TapPair& x, const TapPair& y) {
    constexpr bool kMayBePacked = std::is_same_v<Source, PackedRgb> ||
                                  (std::is_same_v<Source, PickedPixels> && Channels != 3);
    const bool has_first_row = warp_votes(y.index[0] == 0) != 0;
    const bool has_last_row = warp_votes(y.index[1] == source.height - 1) != 0;
    const bool is_at_an_end =
        (has_first_row && x.index[0] * Channels < 4) ||
        (has_last_row && (source.width - x.index[0]) * Channels < 4 * kWords + 4);
    return kMayBePacked && params.source_alignment > 0 && source.width >= 16 &&
           source.row_stride >= 16 && source.row_stride <= INT32_MAX &&
           warp_votes(is_at_an_end) == 0;
  }

  static SUBTEXEL_DEVICE void blend_words(const std::uint8_t* column, unsigned stride,
                                          std::uint32_t weights, const Arithmetic& math,
                                          const TapPair (&y)[kPairRows],
                                          int (&values)[kPairRows][Channels]) {
    const std::uint8_t* pairs[2 * kPairRows];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < 2 * kPairRows; ++tap)
      pairs[tap] = column + std::uint64_t{unsigned(y[tap / 2].index[tap % 2])} * stride;
    await_earlier_kernels();
    // All loads are in flight before the first is shifted.
    Vector<std::uint32_t, kWords + 1> words[2 * kPairRows];
    int shifts[2 * kPairRows];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < 2 * kPairRows; ++tap) {
      shifts[tap] = 8 * misalignment(pairs[tap], 4);
      SUBTEXEL_UNROLL
      for (int i = 0; i <= kWords; ++i)
        words[tap].at[i] = load<std::uint32_t>(aligned_down(pairs[tap], 4) + 4 * i);
    }
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < 2 * kPairRows; ++tap) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kWords; ++i)
        words[tap].at[i] = funnel_shift(words[tap].at[i], words[tap].at[i + 1], shifts[tap]);
    }
    int all_sums[kPairRows][2][Channels];
    SUBTEXEL_UNROLL
    for (int row = 0; row < kPairRows; ++row) {
      int(&sums)[2][Channels] = all_sums[row];
      SUBTEXEL_UNROLL
      for (int i = 0; i < 2 * Channels; ++i) {
        const int c = i % Channels;
        const std::uint32_t* pair = words[2 * row + i / Channels].at;
        // Gathers the bytes of channels k = c & 2 and k + 1 as (left k, right k, left k + 1, right
        // k + 1), so that one dp2a blends a channel.
        const std::uint32_t bytes = permute_bytes(
            pair[0], pair[kWords - 1], unsigned(0x1100 + Channels * 0x1010 + (c & 2) * 0x1111));
        sums[i / Channels][c] =
            static_cast<int>(weigh_byte_pair(weights, bytes, c % 2, unsigned(math.half())));
      }
    }
    math.finish(y, all_sums, values);
  }

  static SUBTEXEL_DEVICE void blend_bytes(const Source& source, const Arithmetic& math,
                                          const TapPair& x, const TapPair (&y)[kPairRows],
                                          int (&values)[kPairRows][Channels]) {
    await_earlier_kernels();
    int all_sums[kPairRows][2][Channels];
    SUBTEXEL_UNROLL
    for (int row = 0; row < kPairRows; ++row) {
      int(&sums)[2][Channels] = all_sums[row];
      SUBTEXEL_UNROLL
      for (int i = 0; i < 2 * Channels; ++i) sums[i / Channels][i % Channels] = math.half();
      const auto add = [&](int column, int weight) {
        SUBTEXEL_UNROLL
        for (int tap = 0; tap < 2; ++tap) {
          int read[Channels];
          source.read(column, y[row].index[tap], read);
          SUBTEXEL_UNROLL
          for (int c = 0; c < Channels; ++c) sums[tap][c] += weight * read[c];
        }
      };
      if constexpr (std::is_same_v<Source, ConvertedPixels<std::uint8_t>>) {
        SUBTEXEL_NO_UNROLL  // each read is a lot of code
            for (int tap = 0; tap < 2; ++tap)
                add(tap == 0 ? x.index[0] : x.index[1], tap == 0 ? x.weight[0] : x.weight[1]);
      } else {
        add(x.index[0], x.weight[0]);
        add(x.index[1], x.weight[1]);
      }
    }
    math.finish(y, all_sums, values);
  }

  /// A thread's column of a target with packed rows.
  class ByteTarget {
   public:
    SUBTEXEL_DEVICE ByteTarget(const Params& params, const Item& item, const Tile& pixel) {
      const Batch& target = item.entry.route.target;
      stride_ = target.row_stride;
      next_ = item.origin(target) + pixel.row * stride_ + pixel.column * Channels;
      has_words_ = Channels >= 3 && params.target_alignment >= 4 &&
                   (pixel.column | (kWarpSize - 1)) < target.width;
      exists_ = pixel.column < target.width;
    }

    /// All lanes call this.
    SUBTEXEL_DEVICE void store_rows(const int (&values)[kPairRows][Channels], int rows) {
      const auto for_each_row = [&](const auto& store_row) {
        SUBTEXEL_UNROLL
        for (int row = 0; row < kPairRows; ++row, next_ = in_registers(next_ + stride_))
          store_row(values[row], row < rows);
      };
      if (has_words_) {
        for_each_row([&](const int(&pixel)[Channels], bool exists) {
          const auto pair = [&](int c) {
            return permute_bytes(unsigned(pixel[c % Channels]), unsigned(pixel[(c + 1) % Channels]),
                                 0x62);
          };
          const std::uint32_t word =
              Channels == 3 ? permute_bytes(pair(0), unsigned(pixel[Channels - 1]), 0x610)
                            : permute_bytes(pair(0), pair(2), 0x5410);
          if (Channels == 3) store_rgb_by_quad(next_, word, exists);
          if (Channels == 4 && exists) store(next_, word);
        });
      } else if (exists_) {
        for_each_row([&](const int(&pixel)[Channels], bool exists) {
          SUBTEXEL_UNROLL
          for (int c = 0; c < Channels; ++c) {
            if (exists) store(next_ + c, static_cast<std::uint8_t>(pixel[c] >> 16));
          }
        });
      }
    }

   private:
    std::uint8_t* next_;
    std::int64_t stride_;
    bool has_words_;
    bool exists_;
  };
};

}  // namespace

void launch_pairs(Queue& queue, const Params& params) {
  with_byte_kernel<PairResize>(params, [&](auto kernel) {
    using Pairs = decltype(kernel);
    launch<Pairs>(queue,
                  {divide_up(params.grid.blocks(params.items), kPairWarps), Pairs::kMaxThreads,
                   Pairs::kMaxThreads * kPairBytes},
                  params);
  });
}

}  // namespace subtexel::detail::general
