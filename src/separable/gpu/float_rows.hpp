// The vertical pass of the floating-point resize kernel.
#pragma once

#include "pixel/srgb.hpp"
#include "separable/gpu/float_kernel.hpp"

namespace subtexel::detail::floating {

/// N sums in the order that kTapsPerBlock defines. Unless `Long`, there is only one block.
template <int N, bool Long>
class Sums {
 public:
  float block[N] = {};

  /// Call after adding `taps` taps in all, at least at the end of every block.
  SUBTEXEL_DEVICE void after(int taps) {
    if (Long && taps % kTapsPerBlock == 0) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < N; ++i) {
        earlier_[i] += block[i];
        block[i] = 0;
      }
    }
  }

  [[nodiscard]] SUBTEXEL_DEVICE float total(int i) const {
    return Long ? static_cast<float>(earlier_[i] + block[i]) : block[i];
  }

 private:
  double earlier_[N] = {};
};

/// `Plain` means without alpha and linear light.
template <class T, bool Plain, bool Long>
class RowFilter {
 public:
  static constexpr int kElements = gpu::kChunkBytes / sizeof(T);

  // An integer's own bits are the float32 x * 2^-149, a denormal, which the GPU multiplies at full
  // speed. With weights times 2^126 the sums are the true ones times 2^-23, with the same rounding.
  static constexpr bool kDenormal = Plain && std::is_integral_v<T>;
  static constexpr float kWeightScale = kDenormal ? 0x1p126F : 1;
  static constexpr float kResultScale = kDenormal ? 0x1p23F : 1;

  /// Filters kElements elements, from `element` on, for output row `y` into shared memory.
  static SUBTEXEL_DEVICE void run(const Params& params, const std::uint8_t* origin, int element,
                                  int y, int shared) {
    using namespace gpu;
    const Window window = params.y.window(y);
    const std::int64_t stride = params.source.row_stride;
    const std::int64_t first = window.first * stride + std::int64_t{element} * sizeof(T);
    const std::int64_t last = first + (window.count - 1) * stride;
    const int slack = params.chunks_aligned ? 0 : 4;
    const bool inside = params.source.packed_rows() &&
                        lesser(first, last) - slack >= params.readable.begin &&
                        greater(first, last) + kChunkBytes + slack <= params.readable.end;
    Sums<kElements, Long> sums;
    if (inside && params.chunks_aligned) {
      add_rows<true>(params, origin + first, y, window.count, sums);
    } else if (inside) {
      add_rows<false>(params, origin + first, y, window.count, sums);
    } else {
      SUBTEXEL_NO_UNROLL
      for (int tap = 0; tap < window.count; ++tap) {
        const Chunk chunk = gather(params.source, origin + (window.first + tap) * stride, element);
        add(params, chunk, params.y.weight(y, tap), sums);
        sums.after(tap + 1);
      }
    }
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; i += 4) {
      store_shared(shared + i * 4, Vector<float, 4>{{sums.total(i), sums.total(i + 1),
                                                     sums.total(i + 2), sums.total(i + 3)}});
    }
  }

 private:
  static constexpr int kRowsInFlight = 5;

  template <bool Aligned>
  static SUBTEXEL_DEVICE void add_rows(const Params& params, const std::uint8_t* source, int y,
                                       int taps, Sums<kElements, Long>& sums) {
    using namespace gpu;
    constexpr int kRows = Aligned && !Long ? kRowsInFlight : 4;
    SUBTEXEL_NO_UNROLL
    for (int tap = 0; tap < taps; tap += kRows) {
      Chunk chunks[kRows];
      float weights[kRows];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kRows; ++i, source += params.source.row_stride) {
        if (tap + i >= taps) continue;
        chunks[i] = Aligned ? load<Chunk>(source) : load_unaligned<4>(source);
        weights[i] = params.y.weight(y, tap + i);
      }
      SUBTEXEL_UNROLL
      for (int i = 0; i < kRows; ++i) {
        if (tap + i >= taps) break;
        add(params, chunks[i], weights[i], sums);
      }
      sums.after(tap + kRows);
    }
  }

  // A chunk of a row with any strides; elements outside the row are zero.
  static SUBTEXEL_DEVICE gpu::Chunk gather(const Batch& source, const std::uint8_t* row,
                                           int element) {
    gpu::Vector<T, kElements> values{};
    int x = greater(element, 0) / source.channels;
    int c = greater(element, 0) - x * source.channels;
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; ++i) {
      if (element + i < 0 || x >= source.width) continue;
      values.at[i] = gpu::load<T>(row + x * source.pixel_stride + c * source.channel_stride);
      c = c + 1 == source.channels ? 0 : c + 1;
      x += c == 0 ? 1 : 0;
    }
    return gpu::reinterpret<gpu::Chunk>(values);
  }

  // An integer element in the low bits of `high`, whose low two bytes are zero.
  static SUBTEXEL_DEVICE std::uint32_t integer_in(const gpu::Chunk& chunk, int i,
                                                  std::uint32_t high) {
    const auto lane = static_cast<unsigned>(i);
    if constexpr (sizeof(T) == 1) return gpu::permute_bytes(chunk.at[i / 4], high, 0x7650 + lane % 4);
    return gpu::permute_bytes(chunk.at[i / 2 % 4], high, 0x7610 + lane % 2 * 0x22);
  }

  static SUBTEXEL_DEVICE float value_of(const gpu::Chunk& chunk, int i) {
    if constexpr (kDenormal) {
      return float_with_bits(integer_in(chunk, i, 0));
    } else if constexpr (std::is_integral_v<T>) {
      return float_with_bits(integer_in(chunk, i, bits_of(0x1p23F))) - 0x1p23F;
    } else {
      return to_float(gpu::reinterpret<gpu::Vector<T, kElements>>(chunk).at[i]);
    }
  }

  static SUBTEXEL_DEVICE float light_of(const gpu::Chunk& chunk, int i) {
    if constexpr (sizeof(T) == 1) {
      return gpu::load_shared<float>(static_cast<int>(integer_in(chunk, i, 0)) * 4);
    }
    return decode_light<T>(value_of(chunk, i));
  }

  // `AlphaPeriod` is the number of channels, or 0 without alpha.
  template <int AlphaPeriod, bool Linear>
  static SUBTEXEL_DEVICE void add_as(const gpu::Chunk& chunk, float weight,
                                     Sums<kElements, Long>& sums) {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; ++i) {
      const int alpha = AlphaPeriod == 0 ? -1 : i | (AlphaPeriod - 1);
      float value = Linear && i != alpha ? light_of(chunk, i) : value_of(chunk, i);
      if (AlphaPeriod != 0 && i != alpha) value *= value_of(chunk, alpha);
      sums.block[i] = fmaf(weight, value, sums.block[i]);
    }
  }

  static SUBTEXEL_DEVICE void add(const Params& params, const gpu::Chunk& chunk, float weight,
                                  Sums<kElements, Long>& sums) {
    const bool four = params.source.channels == 4;
    if constexpr (Plain) {
      add_as<0, false>(chunk, weight * kWeightScale, sums);
    } else if (!params.linear_light) {
      four ? add_as<4, false>(chunk, weight, sums) : add_as<2, false>(chunk, weight, sums);
    } else if (params.alpha) {
      four ? add_as<4, true>(chunk, weight, sums) : add_as<2, true>(chunk, weight, sums);
    } else {
      add_as<0, true>(chunk, weight, sums);
    }
  }
};

}  // namespace subtexel::detail::floating
