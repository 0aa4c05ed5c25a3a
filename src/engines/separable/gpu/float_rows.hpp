// The vertical pass of the floating-point resize kernel.
#pragma once

#include "base/srgb.hpp"
#include "engines/separable/gpu/float_stream.hpp"
#include "engines/separable/gpu/float_sums.hpp"

namespace subtexel::detail::floating {

/// A thread's part of one output row. `Plain` means without alpha and linear light.
template <class T, bool Plain, bool Long>
class RowFilter {
 public:
  static constexpr int kElements = RowStream<T>::kElements;

  // An integer's own bits are the float32 x * 2^-149, a denormal, which the GPU multiplies at full
  // speed. With weights times 2^126 the sums are the true ones times 2^-23, with the same rounding.
  static constexpr bool kDenormal = Plain && std::is_integral_v<T>;
  static constexpr float kWeightScale = kDenormal ? 0x1p126F : 1;
  static constexpr float kResultScale = kDenormal ? 0x1p23F : 1;

  /// Adds taps up to the end of their output row, or of those that are staged.
  SUBTEXEL_DEVICE void add_taps(const Params& params, RowStream<T>& stream) {
    if (params.access == RowAccess::shifted) {
      add_taps<true>(params, stream);
    } else {
      add_taps<false>(params, stream);
    }
  }

  /// Puts the sums in shared memory, between barriers.
  SUBTEXEL_DEVICE void publish(const Params& params) const {
    using namespace gpu;
    sync_block();
    const int shared = params.shared.sums + padded_offset(thread_index() * kElements);
    SUBTEXEL_UNROLL
    for (int i = 0; i < kElements; i += 4) {
      store_shared(shared + i * 4, Vector<float, 4>{{sums_.total(i), sums_.total(i + 1),
                                                     sums_.total(i + 2), sums_.total(i + 3)}});
    }
    sync_block();
  }

 private:
  template <bool Shifted>
  SUBTEXEL_DEVICE void add_taps(const Params& params, RowStream<T>& stream) {
    SUBTEXEL_NO_UNROLL
    for (int added = 1;; ++added) {
      const auto [bytes, tap] = stream.template take<Shifted>();
      add(params, bytes, tap.weight, sums_);
      sums_.after(added);
      if (tap.remaining == 0 || (Long && added == kMaxStagedTaps)) return;
    }
  }

  // An integer element in the low bits of `high`, whose low two bytes are zero.
  static SUBTEXEL_DEVICE std::uint32_t integer_in(const gpu::Chunk& chunk, int i,
                                                  std::uint32_t high) {
    const auto lane = static_cast<unsigned>(i);
    if constexpr (sizeof(T) == 1)
      return gpu::permute_bytes(chunk.at[i / 4], high, 0x7650 + lane % 4);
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

  Sums<kElements, Long> sums_;
};

}  // namespace subtexel::detail::floating
