// The vertical pass of floating.cu.
#pragma once

#include <cstddef>

#include "base/srgb.hpp"
#include "engines/separable/gpu/float_sums.hpp"
#include "engines/separable/gpu/general.hpp"

namespace subtexel::detail::general {

/// The addresses and bounds of a block's strip and band. One thread computes them and stores them
/// in shared memory, where each phase reads its part with SUBTEXEL_FLOAT_FACT.
struct FloatFacts {
  struct alignas(16) Source {
    const std::uint8_t* origin;
    std::int64_t row_stride;
    std::int64_t pixel_stride;
    std::int64_t channel_stride;
    int first_element;  ///< the first that the strip reads in a row, rounded down to a quad
    int end_element;
    int last_element;  ///< of the whole row
  };
  struct alignas(16) Down {
    const RowGroup* groups;  ///< starts at the band's first group
    const RowWeights* weights;
    int top;
    int bottom;
  };
  struct alignas(16) Across {
    const Interval* windows;  ///< this and `weights` start at the strip's first output
    const float* weights;
    int weights_in_tap;
    int outputs;  ///< elements in a row of the strip
  };
  struct alignas(16) Target {
    std::uint8_t* first;  ///< the strip's first pixel in row 0
    std::int64_t row_stride;
    std::int64_t pixel_stride;
    std::int64_t channel_stride;
  };

  Source source;
  Down down;
  Across across;
  Target target;
};

/// Shared memory holds a table of each byte's linear light, which is filled only if it is needed,
/// then the FloatFacts, and then the vertical sums.
inline constexpr int kFactsOffset = 256 * sizeof(float);
inline constexpr int kSumsOffset = kFactsOffset + sizeof(FloatFacts);

#define SUBTEXEL_FLOAT_FACT(member) \
  gpu::load_shared<decltype(FloatFacts::member)>(kFactsOffset + offsetof(FloatFacts, member))

/// The shared offset of one source element's vertical sums, for the four rows of a group. A gap of
/// one entry follows every 8, so that threads that each store a quad meet no bank conflicts.
SUBTEXEL_SHARED constexpr int offset_of_sums(int element) {
  return kSumsOffset + (element + (element >> 3)) * int{sizeof(RowWeights)};
}

/// The vertical pass for one thread's quad, which is four elements of each source row. `Plain`
/// means that there is neither alpha nor linear light. `Long` means that a window may have more
/// than kTapsPerBlock taps.
template <class T, bool Plain, bool Long>
class QuadFilter {
 public:
  // Unsigned integers need no conversion to float. An integer x, read as the bits of a float32, is
  // the denormal x * 2^-149, which the GPU multiplies at full speed. The planner has scaled the
  // vertical weights by 2^126, so each sum is the true one times 2^-23, with the same rounding.
  static constexpr bool kDenormal = Plain && std::is_unsigned_v<T>;
  static constexpr float kResultScale = kDenormal ? 0x1p23F : 1;

  /// Filters one group of output rows into shared memory. All threads call this, and together they
  /// cover block_threads() quads, starting at element `first` of each source row.
  static SUBTEXEL_DEVICE void run(const Params& params, int first, const RowGroup& group,
                                  const RowWeights* weights) {
    const FloatFacts::Source source = SUBTEXEL_FLOAT_FACT(source);
    const bool is_aligned = params.source_alignment >= int{sizeof(Quad)};
    const bool spreads = Plain && !is_aligned && params.source_alignment > 0;
    const int own = spreads ? gpu::warp_index() * gpu::kWarpSize * kQuad + gpu::lane_index()
                            : gpu::thread_index() * kQuad;
    const int element = first + own;
    if (element >= source.end_element) return;
    const std::uint8_t* column = source.origin + unsigned(element) * sizeof(T);
    Sums sums;
    if (spreads) {
      add(params, SpreadQuad{column, source.end_element - element}, source.row_stride, group,
          weights, sums);
    } else if (is_aligned && element + kQuad - 1 <= source.last_element) {
      add(params, WholeQuad{column}, source.row_stride, group, weights, sums);
    } else {
      SplitQuad quad;
      SUBTEXEL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        const auto [x, c] = params.units_in_pixel.divide(lesser(element + i, source.last_element));
        quad.columns[i] = source.origin + x * source.pixel_stride + c * source.channel_stride;
      }
      add(params, quad, source.row_stride, group, weights, sums);
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i < kQuad; ++i) {
      gpu::store_shared(
          offset_of_sums(own) +
              i * int{sizeof(RowWeights)} * (spreads ? gpu::kWarpSize * 9 / 8 : 1),
          RowWeights{{sums[0].total(i), sums[1].total(i), sums[2].total(i), sums[3].total(i)}});
    }
  }

 private:
  using Quad = gpu::Vector<T, kQuad>;
  using Words = gpu::Vector<std::uint32_t, sizeof(T)>;
  using Sums = FloatSums<kQuad, Long>[kRowsInGroup];
  // Alpha and linear light are rare on deeper types, so their loops are not unrolled.
  static constexpr bool kIsCommon = Plain || sizeof(T) == 1;

  struct WholeQuad {
    [[nodiscard]] SUBTEXEL_DEVICE Words fetch(std::int64_t offset) const {
      return gpu::load<Words>(column + offset);
    }

    const std::uint8_t* column;
  };

  // For packed rows that are not aligned to quads. The thread's four elements are 32 apart, so that
  // each of the warp's loads is still coalesced.
  struct SpreadQuad {
    [[nodiscard]] SUBTEXEL_DEVICE Words fetch(std::int64_t offset) const {
      Quad quad{};
      SUBTEXEL_UNROLL
      for (int i = 0; i < kQuad; ++i) {
        if (i == 0 || i * gpu::kWarpSize < elements)
          quad.at[i] = gpu::load<T>(column + offset + i * gpu::kWarpSize * sizeof(T));
      }
      return gpu::reinterpret<Words>(quad);
    }

    const std::uint8_t* column;
    int elements;  // the distance from `column` to the end of the strip's elements
  };

  // For any strides. Elements past the row's end repeat its last.
  struct SplitQuad {
    [[nodiscard]] SUBTEXEL_DEVICE Words fetch(std::int64_t offset) const {
      Quad quad;
      SUBTEXEL_UNROLL
      for (int i = 0; i < kQuad; ++i) quad.at[i] = gpu::load<T>(columns[i] + offset);
      return gpu::reinterpret<Words>(quad);
    }

    const std::uint8_t* columns[kQuad];
  };

  // Returns `high` with unsigned element `i` in its low bits. The low 16 bits of `high` must be 0.
  static SUBTEXEL_DEVICE std::uint32_t integer_in(const Words& words, int i, std::uint32_t high) {
    const auto lane = static_cast<unsigned>(i);
    return gpu::permute_bytes(words.at[lane * sizeof(T) / 4], high,
                              sizeof(T) == 1 ? 0x7650 + lane : 0x7610 + lane % 2 * 0x22);
  }

  static SUBTEXEL_DEVICE float value_of(const Words& words, int i) {
    if constexpr (kDenormal) {
      return float_with_bits(integer_in(words, i, 0));
    } else if constexpr (std::is_unsigned_v<T>) {
      return float_with_bits(integer_in(words, i, bits_of(0x1p23F))) - 0x1p23F;
    } else {
      return to_float(gpu::reinterpret<Quad>(words).at[i]);
    }
  }

  static SUBTEXEL_DEVICE float light_of(const Words& words, int i) {
    if constexpr (sizeof(T) == 1) {
      return gpu::load_shared<float>(static_cast<int>(integer_in(words, i, 0)) * 4);
    } else {
      return decode_light<T>(value_of(words, i));
    }
  }

  // Turns a quad into the floats to filter. To premultiply by alpha, `AlphaPeriod` is the number of
  // channels, and otherwise it is 0. `Linear` converts colours to linear light.
  template <int AlphaPeriod, bool Linear>
  struct Decoder {
    static SUBTEXEL_DEVICE gpu::Vector<float, kQuad> values_of(const Words& words) {
      gpu::Vector<float, kQuad> values;
      SUBTEXEL_UNROLL
      for (int e = 0; e < kQuad; ++e) {
        const int alpha = AlphaPeriod == 0 ? -1 : e | (AlphaPeriod - 1);
        values.at[e] = value_of(words, e);
        if constexpr (Linear) values.at[e] = e == alpha ? values.at[e] : light_of(words, e);
        if (AlphaPeriod != 0 && e != alpha) values.at[e] *= value_of(words, alpha);
      }
      return values;
    }

    template <class Column>
    static SUBTEXEL_DEVICE void add(const Column& column, std::int64_t stride,
                                    const RowGroup& group, const RowWeights* weights, Sums& sums) {
      if (Linear || group.shares_rows != 0) {
        add_shared_rows<Decoder>(column, stride, group, weights, sums);
      } else {
        add_own_rows<Decoder>(column, stride, group, weights, sums);
      }
    }
  };

  template <class Column>
  static SUBTEXEL_DEVICE void add(const Params& params, const Column& column, std::int64_t stride,
                                  const RowGroup& group, const RowWeights* weights, Sums& sums) {
    const auto with = [&](auto decoder) { decoder.add(column, stride, group, weights, sums); };
    if constexpr (Plain) {
      with(Decoder<0, false>());
    } else {
      const bool four = params.units_in_pixel.value() == 4;
      if (!params.linear_light) {
        four ? with(Decoder<4, false>()) : with(Decoder<2, false>());
      } else if (params.premultiply) {
        four ? with(Decoder<4, true>()) : with(Decoder<2, true>());
      } else {
        with(Decoder<0, true>());
      }
    }
  }

  static SUBTEXEL_DEVICE void add_tap(float weight, const gpu::Vector<float, kQuad>& values,
                                      FloatSums<kQuad, Long>& sums) {
    if (!std::is_integral_v<T> && weight != weight) return;
    SUBTEXEL_UNROLL
    for (int e = 0; e < kQuad; ++e) sums.block[e] = fmaf(weight, values.at[e], sums.block[e]);
  }

  // For a group that shares its rows: each source row is read once, and added to all four outputs.
  // The loop may run past the last tap, where the table is padded with weights that add nothing.
  template <class Decoding, class Column>
  static SUBTEXEL_DEVICE void add_shared_rows(const Column& column, std::int64_t stride,
                                              const RowGroup& group, const RowWeights* weights,
                                              Sums& sums) {
    constexpr int kInTurn = kIsCommon && !std::is_same_v<Column, SplitQuad> ? kRowsInFlight : 1;
    std::int64_t offset = group.firsts.at[0] * stride;
    SUBTEXEL_NO_UNROLL
    for (int row = group.firsts.at[0]; row <= group.last; row += kInTurn, weights += kInTurn) {
      Words words[kInTurn];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInTurn; ++i) {
        words[i] = column.fetch(offset);
        if (row + i < group.last) offset += stride;
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInTurn; ++i) {
        const RowWeights row_weights = gpu::load_at(weights, i);
        const auto values = Decoding::values_of(words[i]);
        SUBTEXEL_UNROLL
        for (int output = 0; output < kRowsInGroup; ++output) {
          add_tap(row_weights.at[output], values, sums[output]);
          sums[output].after(row + i + 1 - group.firsts.at[output]);
        }
      }
    }
  }

  template <class Decoding, class Column>
  static SUBTEXEL_DEVICE void add_own_rows(const Column& column, std::int64_t stride,
                                           const RowGroup& group, const RowWeights* weights,
                                           Sums& sums) {
    constexpr int kInFlight =
        kIsCommon && sizeof(T) <= 2 && std::is_same_v<Column, WholeQuad> ? 2 : 1;
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < group.taps; tap += kInFlight, weights += kInFlight) {
      Words words[kInFlight][kRowsInGroup];
      RowWeights tap_weights[kInFlight];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        tap_weights[i] = gpu::load_at(weights, i);
        SUBTEXEL_UNROLL
        for (int output = 0; output < kRowsInGroup; ++output) {
          const int row = lesser(group.firsts.at[output] + tap + i, group.last);
          words[i][output] = column.fetch(unsigned(row) * stride);
        }
      }
      SUBTEXEL_UNROLL
      for (int output = 0; output < kRowsInGroup; ++output) {
        SUBTEXEL_UNROLL
        for (int i = 0; i < kInFlight; ++i)
          add_tap(tap_weights[i].at[output], Decoding::values_of(words[i][output]), sums[output]);
        sums[output].after(tap + kInFlight);
      }
    }
  }
};

}  // namespace subtexel::detail::general
