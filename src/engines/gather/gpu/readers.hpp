// The direct kernels' two samplers: one loads the taps, and one uses the texture unit. In both,
// fetch() only issues the reads and finish() uses them, so a thread can overlap the reads of
// several pixels. fetch() needs all taps to be inside the image.
#pragma once

#include "engines/gather/gpu/definition.hpp"
#include "engines/gather/gpu/kernels.hpp"

namespace subtexel::detail::gather {

/// Holds one sample's taps in registers. They come from global memory, or from a SourceBox.
template <class T, int Channels, int Taps>
class LoadedTaps {
 public:
  using Element = T;
  static constexpr int kChannels = Channels;
  static constexpr int kTaps = Taps;
  static constexpr int kPixelBytes = Channels * sizeof(T);
  static constexpr bool kCanStage = true;

  /// The positions' indices are those of the first tap.
  SUBTEXEL_DEVICE void fetch(const DirectParams& params, const std::uint8_t* origin, Position x,
                             Position y) {
    const std::int64_t stride = params.source_pitch;
    fetch_from(origin + y.index * stride + std::int64_t{x.index} * kPixelBytes, params.source_pitch,
               x, y);
  }

  /// `row` is a pointer, or an offset into shared memory.
  template <class Address>
  SUBTEXEL_DEVICE void fetch_from(Address row, int pitch, Position x, Position y) {
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap, row += pitch) rows_[tap] = load_row(row);
    across_ = x.fraction;
    down_ = y.fraction;
  }

  /// Like fetch(), but applies the border rule to each tap. T must hold the fill exactly.
  SUBTEXEL_DEVICE void fetch_bordered(const SampleSource& source, const std::uint8_t* origin,
                                      Position x, Position y) {
    int columns[Taps];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap)
      columns[tap] = bordered(x.index + tap, source.width, source.border);
    SUBTEXEL_UNROLL
    for (int row = 0; row < Taps; ++row) {
      const int line = bordered(y.index + row, source.height, source.border);
      rows_[row] = {};
      SUBTEXEL_UNROLL
      for (int index = 0; index < Taps * Channels; ++index) {
        const int column = columns[index / Channels];
        const auto element = gpu::reinterpret<gpu::Unit<kSize>>(
            (line | column) < 0 ? from_float<T>(source.fill[index % Channels])
                                : gpu::load<T>(origin + line * source.strides.row +
                                               column * kPixelBytes + index % Channels * kSize));
        rows_[row].at[index * kSize / kWordBytes] |= std::uint32_t{element}
                                                     << index * kSize % kWordBytes * 8;
      }
    }
    across_ = x.fraction;
    down_ = y.fraction;
  }

  static SUBTEXEL_DEVICE bool is_special(const DirectParams& params) {
    return Taps == 2 && params.job.source.texture_weights;
  }

  /// Replaces finish() where is_special(), and reproduces the texture unit's arithmetic.
  /// `ToOwnType` promises that the result will be rounded to T.
  template <bool ToOwnType>
  [[nodiscard]] SUBTEXEL_DEVICE Sample finish_special() const {
    Sample sample{};
    if constexpr (Taps == 2) {
      // Computes texture_weights() without conversions to integers. The last place of kMagic is
      // 1/256, so adding and subtracting it rounds to that, and 2^-17 makes halves round up.
      constexpr float kMagic = 0x1.8p15F;
      const float both = (fmaf(across_, down_, 0x1p-17F) + kMagic) - kMagic;
      float weights[4] = {(1 - across_) - (down_ - both), across_ - both, down_ - both, both};
      // The unit rounds a blend of bytes to 16 bits, and the store rounds that to 8. Together these
      // equal one rounding with halves up. So the sum, which is scaled by 2^-23 (see kDenormal),
      // starts at 2^-9 of a level to break the ties.
      constexpr bool kRoundsOnce = ToOwnType && kSize == 1;
      SUBTEXEL_UNROLL
      for (float& weight : weights) weight *= kRoundsOnce ? 0x1p126F : 1;
      SUBTEXEL_UNROLL
      for (int c = 0; c < Channels; ++c) {
        float values[4];
        float sum = 0x1p-32F;
        SUBTEXEL_UNROLL
        for (int tap = 0; tap < 4; ++tap) {
          values[tap] = value(tap / 2, tap % 2 * Channels + c);
          sum = fmaf(weights[tap], float_with_bits(bits(tap / 2, tap % 2 * Channels + c)), sum);
        }
        sample.at[c] = kRoundsOnce ? sum * 0x1p23F : blend_as_texture<T>(weights, values);
      }
    }
    return sample;
  }

  [[nodiscard]] SUBTEXEL_DEVICE Sample finish() const {
    Sample sample{};
    float across[Taps];
    float down[Taps];
    tap_weights(across_, across);
    tap_weights(down_, down);
    if constexpr (kDenormal) {
      SUBTEXEL_UNROLL
      for (float& weight : across) weight *= 0x1p126F;
    }
    SUBTEXEL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      float sums[Taps];
      SUBTEXEL_UNROLL
      for (int row = 0; row < Taps; ++row) {
        float values[Taps];
        SUBTEXEL_UNROLL
        for (int tap = 0; tap < Taps; ++tap) {
          const int index = tap * Channels + c;
          values[tap] = kDenormal ? float_with_bits(bits(row, index)) : value(row, index);
        }
        sums[row] = blend<T>(across, values, across_);
      }
      sample.at[c] = blend<T>(down, sums, down_) * (kDenormal ? 0x1p23F : 1);
    }
    return sample;
  }

 private:
  static constexpr int kSize = sizeof(T);
  static constexpr bool kIsRgb8 = kPixelBytes == 3;
  // This avoids converting integer taps to floats. An integer x, taken as the bits of a float32, is
  // the denormal x * 2^-149, which the GPU multiplies at full speed. With the horizontal weights
  // scaled by 2^126, the sums are the true ones times 2^-23, and round in the same way.
  static constexpr bool kDenormal = std::is_integral_v<T> && Taps > 1;
  // kLoadBytes is the width of one load, except that 8-bit RGB is read as aligned words. kWordBytes
  // is how many bytes of each word of a Row hold data.
  static constexpr int kLoadBytes = Channels == 3 ? kSize : kPixelBytes;
  static constexpr int kWordBytes = kIsRgb8 ? 4 : lesser(kLoadBytes, 4);
  static constexpr int kWords = divide_up(Taps * kPixelBytes, kWordBytes);
  struct Row {
    std::uint32_t at[kWords];
  };

  template <class Address>
  static SUBTEXEL_DEVICE Row load_row(Address first) {
    using namespace gpu;
    Row row;
    if constexpr (kIsRgb8) {
      const int shift = misalignment(first, 4);
      const Address aligned = aligned_down(first, 4);
      std::uint32_t words[kWords + 1];
      SUBTEXEL_UNROLL
      for (int i = 0; i < kWords; ++i) words[i] = load_from<std::uint32_t>(aligned + 4 * i);
      const bool reads_last = std::is_integral_v<Address> || shift + 3 * Taps > 4 * kWords;
      words[kWords] = reads_last ? load_from<std::uint32_t>(aligned + 4 * kWords) : 0;
      SUBTEXEL_UNROLL
      for (int i = 0; i < kWords; ++i) row.at[i] = funnel_shift(words[i], words[i + 1], 8 * shift);
    } else if constexpr (kLoadBytes <= 4) {
      SUBTEXEL_UNROLL
      for (int i = 0; i < kWords; ++i)
        row.at[i] = load_from<Unit<kLoadBytes>>(first + i * kLoadBytes);
    } else {
      constexpr int kLoadWords = kLoadBytes / 4;
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Taps; ++tap) {
        const auto pixel = load_from<Vector<std::uint32_t, kLoadWords>>(first + tap * kLoadBytes);
        SUBTEXEL_UNROLL
        for (int i = 0; i < kLoadWords; ++i) row.at[tap * kLoadWords + i] = pixel.at[i];
      }
    }
    return row;
  }

  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t bits(int row, int index) const {
    const std::uint32_t word = rows_[row].at[index * kSize / kWordBytes];
    if constexpr (kWordBytes == kSize) return word;
    const auto byte = static_cast<std::uint32_t>(index * kSize % kWordBytes);
    return gpu::permute_bytes(word, 0, kSize == 1 ? 0x4440 + byte : 0x4410 + byte * 0x11);
  }

  [[nodiscard]] SUBTEXEL_DEVICE float value(int row, int index) const {
    return to_float(element_with_bits<T>(bits(row, index)));
  }

  Row rows_[Taps];
  float across_;
  float down_;
};

/// Samples through the texture unit. The points are already rounded to 1/256, so the unit's own
/// rounding of coordinates changes nothing.
template <class T, int Channels>
class FilteredTexel {
 public:
  using Element = T;
  static constexpr int kChannels = Channels;
  static constexpr int kTaps = 2;
  static constexpr bool kCanStage = false;

  SUBTEXEL_DEVICE void fetch(const DirectParams& params, const std::uint8_t* /*origin*/, Position x,
                             Position y) {
    texel_ = gpu::fetch_texture(params.texture, static_cast<float>(x.index) + (x.fraction + 0.5F),
                                static_cast<float>(y.index) + (y.fraction + 0.5F));
  }

  // A float32 target of an integer source needs the unit's exact 16-bit level, which
  // finish_special() recovers. An integer target does not, since no such level is near a tie.
  static SUBTEXEL_DEVICE bool is_special(const DirectParams& params) {
    return std::is_integral_v<T> && params.job.target.type == Type::float32;
  }

  template <bool>
  [[nodiscard]] SUBTEXEL_DEVICE Sample finish_special() const {
    Sample sample = texel_;
    SUBTEXEL_UNROLL
    for (float& value : sample.at) value = from_texture_level<T>(rintf(value * 65535));
    return sample;
  }

  [[nodiscard]] SUBTEXEL_DEVICE Sample finish() const {
    Sample sample = texel_;
    SUBTEXEL_UNROLL
    for (float& value : sample.at) value *= kFullScale<T>;
    return sample;
  }

 private:
  Sample texel_;
};

}  // namespace subtexel::detail::gather
