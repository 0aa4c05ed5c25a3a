// What a kernel does to each pixel of a CodedBatch as it reads it. Any engine may use this.
#pragma once

#include "base/coded.hpp"
#include "base/conversion.hpp"
#include "base/yuv.hpp"

namespace subtexel::detail {

/// A pixel is first decoded to `decoded_channels` of the source's type, and those are then
/// converted to `channels`.
struct Load {
  int decoded_channels = 0;  ///< YUV gives 1 for a grey target, from the luma alone
  int channels = 0;
  Conversion conversion = {};
  YuvToRgb yuv = {};
  bool linear_chroma = false;

  /// Takes pixels of `count` channels as they are.
  static Load plain(int count) { return {.decoded_channels = count, .channels = count}; }

  /// Whether each loaded channel is one of the source's. It then makes no difference whether they
  /// are picked before a filter or after it.
  [[nodiscard]] bool only_picks(const CodedBatch& source) const {
    return source.coding == Coding::pixels && (source.main.channels == channels || channels == 3);
  }

  /// For a load that only picks: the source's channel for a loaded one, and the reverse.
  [[nodiscard]] SUBTEXEL_SHARED int partner_of(int channel) const {
    return conversion.swap && channel % 2 == 0 ? channel ^ 2 : channel;
  }
};

/// Up to four channels, which a run-time index does not push out of registers.
template <class T>
struct DecodedPixel {
  T at[4];

  SUBTEXEL_SHARED T operator()(int c) const {
    return c == 0 ? at[0] : (c == 1 ? at[1] : (c == 2 ? at[2] : at[3]));
  }
};

/// The decoded channels of one pixel.
template <class T, class Reader>
SUBTEXEL_SHARED DecodedPixel<T> decoded_pixel(const CodedBatch& image, const Load& load, int item,
                                              int x, int y) {
  const Batch& main = image.main;
  const std::uint8_t* origin = main.origin(item);
  const auto read = [&](int column, int row, int c) {
    return Reader::template read<T>(origin + row * main.row_stride + column * main.pixel_stride +
                                    c * main.channel_stride);
  };
  DecodedPixel<T> pixel{};
  if (image.coding == Coding::pixels) {
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < main.channels) pixel.at[c] = read(x, y, c);
    }
  } else if (image.coding == Coding::bayer) {
    const auto [own, green, other] = demosaic<T>(image.is_green(x, y), [&](int dx, int dy) {
      return read(mirrored_once(x + dx, main.width), mirrored_once(y + dy, main.height), 0);
    });
    pixel = {{image.is_red_row(y) ? own : other, green, image.is_red_row(y) ? other : own}};
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    const auto chroma = [&](int plane) {
      if (load.decoded_channels == 1) return 128;
      return chroma_at<Reader>(image, plane, load.linear_chroma, item, x, y);
    };
    const YuvToRgb::Terms terms = load.yuv.terms(chroma(0), chroma(1));
    const int luma = read(x, y, 0);
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c)
      pixel.at[c] = static_cast<T>(clamped_byte(load.yuv.level(luma, terms.at[c])));
  }
  return pixel;
}

template <class To, class T>
SUBTEXEL_SHARED To converted_channel(const Load& load, const DecodedPixel<T>& pixel, int c) {
  return convert_channel<To>(load.conversion, load.decoded_channels, load.channels, c, pixel);
}

}  // namespace subtexel::detail
