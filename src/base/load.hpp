// What a kernel does to each pixel of a CodedBatch as it reads it. Any engine may use this.
#pragma once

#include "base/coded.hpp"
#include "base/conversion.hpp"
#include "subtexel/detail/taps.hpp"

namespace subtexel::detail {

/// A pixel is first decoded to `decoded_channels` of the source's type, and those are then
/// converted to `channels`.
struct Load {
  int decoded_channels = 0;  ///< YUV gives 1 for a grey target, from the luma alone
  int channels = 0;
  Conversion conversion = {};
  YuvToRgb yuv = {};
  ChromaFilter chroma = {};
  bool malvar = false;

  /// Takes pixels of `count` channels as they are.
  static Load plain(int count) { return {.decoded_channels = count, .channels = count}; }

  /// Whether each loaded channel is one of the source's. It then makes no difference whether they
  /// are picked before a filter or after it.
  [[nodiscard]] bool only_picks(const CodedBatch& source) const {
    return source.coding == Coding::pixels && (source.main.channels == channels || channels == 3);
  }

  /// For a load that only picks, maps a loaded channel to the source's. The map is its own inverse.
  [[nodiscard]] SUBTEXEL_SHARED int partner_of(int channel) const {
    return conversion.swap && channel % 2 == 0 ? channel ^ 2 : channel;
  }
};

/// Up to four channels. operator() selects by comparisons, since indexing the array at run time
/// would move it from registers to local memory.
template <class T>
struct DecodedPixel {
  T at[4];

  SUBTEXEL_SHARED T operator()(int c) const {
    return c == 0 ? at[0] : (c == 1 ? at[1] : (c == 2 ? at[2] : at[3]));
  }
};

template <class T, class Reader>
SUBTEXEL_SHARED T read_main(const Batch& main, int item, int x, int y, int channel = 0) {
  return Reader::template read<T>(main.origin(item) + y * main.row_stride + x * main.pixel_stride +
                                  channel * main.channel_stride);
}

template <class T>
SUBTEXEL_SHARED DecodedPixel<T> in_rgb_order(const Demosaiced<T>& colours, bool is_red_row) {
  const auto [own, green, other] = colours;
  return {{is_red_row ? own : other, green, is_red_row ? other : own}};
}

template <class T, class Reader>
SUBTEXEL_SHARED DecodedPixel<T> decoded_yuv(const CodedBatch& image, const Load& load, int item,
                                            int x, int y) {
  using Depth = YuvDepth<T>;
  const auto chroma = [&](int plane) -> int {
    if (load.decoded_channels == 1) return Depth::kGrey;
    return chroma_at<Reader, T>(image, plane, load.chroma, item, x, y);
  };
  const YuvToRgb::Terms terms = load.yuv.terms(chroma(0), chroma(1), Depth::kGrey);
  const int luma = Depth::level(read_main<T, Reader>(image.main, item, x, y));
  DecodedPixel<T> pixel{};
  SUBTEXEL_UNROLL
  for (int c = 0; c < 3; ++c) pixel.at[c] = load.yuv.decoded<T>(luma, terms.at[c]);
  return pixel;
}

/// The decoded channels of one pixel, for the loads that preprocess() can ask for.
template <class T, class Reader>
SUBTEXEL_SHARED DecodedPixel<T> decoded_pixel(const CodedBatch& image, const Load& load, int item,
                                              int x, int y) {
  const Batch& main = image.main;
  DecodedPixel<T> pixel{};
  if (image.coding == Coding::pixels) {
    SUBTEXEL_UNROLL
    for (int c = 0; c < 4; ++c) {
      if (c < main.channels) pixel.at[c] = read_main<T, Reader>(main, item, x, y, c);
    }
  } else if (image.coding == Coding::bayer) {
    const auto neighbour = [&](int dx, int dy) {
      return read_main<T, Reader>(main, item, mirrored_once(x + dx, main.width),
                                  mirrored_once(y + dy, main.height));
    };
    pixel = in_rgb_order(demosaic<T>(image.is_green(x, y), neighbour), image.is_red_row(y));
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    pixel = decoded_yuv<T, Reader>(image, load, item, x, y);
  }
  return pixel;
}

/// As decoded_pixel(), but also handles Malvar's demosaicing and YUV of uint16.
template <class T, class Reader>
SUBTEXEL_SHARED DecodedPixel<T> any_decoded_pixel(const CodedBatch& image, const Load& load,
                                                  int item, int x, int y) {
  const Batch& main = image.main;
  if constexpr (std::is_same_v<T, std::uint16_t>) {
    if (image.coding == Coding::yuv) return decoded_yuv<T, Reader>(image, load, item, x, y);
  }
  if (image.coding != Coding::bayer || !load.malvar)
    return decoded_pixel<T, Reader>(image, load, item, x, y);
  int columns[5];
  int rows[5];
  SUBTEXEL_UNROLL
  for (int i = 0; i < 5; ++i) {
    columns[i] = bordered(x + i - 2, main.width, Border::reflect101);
    rows[i] = bordered(y + i - 2, main.height, Border::reflect101);
  }
  const auto neighbour = [&](int dx, int dy) {
    return read_main<T, Reader>(main, item, columns[dx + 2], rows[dy + 2]);
  };
  return in_rgb_order(demosaic_by_malvar<T>(image.is_green(x, y), neighbour), image.is_red_row(y));
}

template <class To, class T>
SUBTEXEL_SHARED To converted_channel(const Load& load, const DecodedPixel<T>& pixel, int c) {
  return convert_channel<To>(load.conversion, load.decoded_channels, load.channels, c, pixel);
}

}  // namespace subtexel::detail
