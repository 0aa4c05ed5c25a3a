// Images of any Format as kernels see them, and the definition of their pixels.
#pragma once

#include "base/batch.hpp"
#include "base/bayer.hpp"
#include "base/conversion.hpp"
#include "base/yuv.hpp"

namespace subtexel::detail {

enum class Coding { pixels, yuv, bayer };

/// Rows are spaced in pairs, because I420 keeps two of them in each row of its array.
struct ChromaPlane {
  std::uint8_t* data = nullptr;
  std::int64_t pair_stride = 0;
  std::int64_t odd_row_offset = 0;
  std::int64_t sample_stride = 0;
  std::int64_t image_stride = 0;

  bool operator==(const ChromaPlane&) const = default;

  [[nodiscard]] SUBTEXEL_SHARED std::uint8_t* row(std::int64_t item, int y) const {
    return data + item * image_stride + (y >> 1) * pair_stride + (y & 1) * odd_row_offset;
  }
};

struct CodedBatch {
  Batch main;  ///< the pixels, the luma or the mosaic
  Coding coding = Coding::pixels;
  int chroma_rows_log2 = 0;  ///< rows of pixels for each row of chroma
  ChromaPlane chroma[2] = {};
  int red_x = 0;  ///< in a mosaic's 2x2 cell
  int red_y = 0;

  bool operator==(const CodedBatch&) const = default;

  [[nodiscard]] SUBTEXEL_SHARED int chroma_width() const { return (main.width + 1) >> 1; }
  [[nodiscard]] SUBTEXEL_SHARED int chroma_height() const {
    return (main.height + chroma_rows_log2) >> chroma_rows_log2;
  }
  [[nodiscard]] SUBTEXEL_SHARED bool is_red_row(int y) const { return (y & 1) == red_y; }
  [[nodiscard]] SUBTEXEL_SHARED bool is_green(int x, int y) const {
    return ((x ^ y ^ red_x ^ red_y) & 1) != 0;
  }
};

/// How a CodedBatch becomes pixels: first `decoded_channels` of its own type, and from those the
/// target's.
struct Decoding {
  int decoded_channels = 0;  ///< YUV gives 1 for a grey target, from the luma alone
  int channels = 0;
  Conversion conversion = {};
  YuvToRgb yuv = {};
  bool linear_chroma = false;
};

/// The two chroma samples nearest to a pixel along one axis. Samples lie at the centre of their
/// pixels, so these weigh 3/4 and 1/4.
struct ChromaTaps {
  int near;
  int far;
};

SUBTEXEL_SHARED ChromaTaps chroma_taps(int pixel, int pixels_log2, int samples) {
  const int near = pixel >> pixels_log2;
  return {near,
          lesser(greater(near + (pixel & 1) * 2 * pixels_log2 - pixels_log2, 0), samples - 1)};
}

SUBTEXEL_SHARED int blend_chroma(int near, int far) { return 3 * near + far; }

/// Up to four channels, which a run-time index does not push out of registers.
template <class T>
struct DecodedPixel {
  T at[4];

  SUBTEXEL_SHARED T operator()(int c) const {
    return c == 0 ? at[0] : (c == 1 ? at[1] : (c == 2 ? at[2] : at[3]));
  }
};

template <class Reader>
SUBTEXEL_SHARED int chroma_at(const CodedBatch& image, int plane, bool linear, int item, int x,
                              int y) {
  const ChromaPlane& samples = image.chroma[plane];
  const auto read = [&](int column, int row) -> int {
    return Reader::template read<std::uint8_t>(samples.row(item, row) +
                                               column * samples.sample_stride);
  };
  if (!linear) return read(x >> 1, y >> image.chroma_rows_log2);
  const ChromaTaps across = chroma_taps(x, 1, image.chroma_width());
  const ChromaTaps down = chroma_taps(y, image.chroma_rows_log2, image.chroma_height());
  return (blend_chroma(blend_chroma(read(across.near, down.near), read(across.near, down.far)),
                       blend_chroma(read(across.far, down.near), read(across.far, down.far))) +
          8) >>
         4;
}

/// The decoded channels of one pixel.
template <class T, class Reader>
SUBTEXEL_SHARED DecodedPixel<T> decoded_pixel(const CodedBatch& image, const Decoding& decoding,
                                              int item, int x, int y) {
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
      if (decoding.decoded_channels == 1) return 128;
      return chroma_at<Reader>(image, plane, decoding.linear_chroma, item, x, y);
    };
    const YuvToRgb::Terms terms = decoding.yuv.terms(chroma(0), chroma(1));
    const int luma = read(x, y, 0);
    SUBTEXEL_UNROLL
    for (int c = 0; c < 3; ++c)
      pixel.at[c] = static_cast<T>(clamped_byte(decoding.yuv.level(luma, terms.at[c])));
  }
  return pixel;
}

template <class To, class T>
SUBTEXEL_SHARED To converted_channel(const Decoding& decoding, const DecodedPixel<T>& pixel,
                                     int c) {
  return convert_channel<To>(decoding.conversion, decoding.decoded_channels, decoding.channels, c,
                             pixel);
}

/// A chroma sample of one YUV format from another: 4:2:0 takes the mean of two rows of 4:2:2.
template <class Reader>
SUBTEXEL_SHARED std::uint8_t resampled_chroma(const CodedBatch& source, int plane, int rows_log2,
                                              int item, int column, int row) {
  const auto under = [&](int y) {
    return chroma_at<Reader>(source, plane, false, item, 2 * column,
                             lesser(y, source.main.height - 1));
  };
  return static_cast<std::uint8_t>(
      mean_of(under(row << rows_log2), under((row << rows_log2) + rows_log2)));
}

}  // namespace subtexel::detail
