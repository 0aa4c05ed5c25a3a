// Images of any Format as kernels see them, and where their chroma samples lie.
#pragma once

#include <optional>

#include "base/batch.hpp"
#include "base/bayer.hpp"
#include "base/yuv.hpp"

namespace subtexel::detail {

/// `colour_space` is HSV or Lab, which no load decodes.
enum class Coding { pixels, yuv, bayer, colour_space };

/// The U or the V samples of a batch. Rows are addressed in pairs, because I420 in a single array
/// keeps two rows of chroma in each of its rows: `pair_stride` is the distance between even rows,
/// and `odd_row_offset` that from an even row to the next.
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
  /// 1 if two rows of pixels share a row of chroma (4:2:0), and otherwise 0.
  int chroma_rows_log2 = 0;
  ChromaPlane chroma[2] = {};
  int red_x = 0;  ///< the position of red in a mosaic's 2x2 cell
  int red_y = 0;
  /// 1 if two columns of pixels share a chroma sample, and 0 for 4:4:4. Only convert()'s kernels
  /// take 4:4:4, or YUV of uint16.
  int chroma_columns_log2 = 1;

  bool operator==(const CodedBatch&) const = default;

  [[nodiscard]] SUBTEXEL_SHARED int chroma_width() const {
    return (main.width + chroma_columns_log2) >> chroma_columns_log2;
  }
  [[nodiscard]] SUBTEXEL_SHARED int chroma_height() const {
    return (main.height + chroma_rows_log2) >> chroma_rows_log2;
  }
  [[nodiscard]] bool is_usual_yuv() const {
    return main.type == Type::uint8 && chroma_columns_log2 == 1;
  }
  [[nodiscard]] SUBTEXEL_SHARED bool is_red_row(int y) const { return (y & 1) == red_y; }
  [[nodiscard]] SUBTEXEL_SHARED bool is_green(int x, int y) const {
    return ((x ^ y ^ red_x ^ red_y) & 1) != 0;
  }
};

/// The usual ways in which an image lies in memory, for which there are fast kernels.
enum class Packing { interleaved, planar, nv12, i420, yuyv, mosaic, nv21, uyvy };

std::optional<Packing> packing_of(const CodedBatch& image);

/// How a pixel gets its chroma from the samples around it.
struct ChromaFilter {
  /// The weight, in quarters, of the farther of the two chroma samples around column x.
  [[nodiscard]] SUBTEXEL_SHARED int far_quarters(int x) const {
    return linear ? (left_sited ? 2 * (x & 1) : 1) : 0;
  }

  bool linear = false;
  bool left_sited = false;
};

/// The two chroma samples nearest to a pixel along one axis.
struct ChromaTaps {
  int near;
  int far;
};

SUBTEXEL_SHARED ChromaTaps chroma_taps(int pixel, int pixels_log2, int samples) {
  const int near = pixel >> pixels_log2;
  return {near,
          lesser(greater(near + (pixel & 1) * 2 * pixels_log2 - pixels_log2, 0), samples - 1)};
}

/// Four times the weighted mean of two chroma samples, where `far` weighs `far_quarters` / 4.
SUBTEXEL_SHARED int blend_chroma(int near, int far, int far_quarters = 1) {
  return (4 - far_quarters) * near + far_quarters * far;
}

/// The U (plane 0) or V (plane 1) of pixel (x, y), as a level of YuvDepth<T>.
template <class Reader, class T = std::uint8_t>
SUBTEXEL_SHARED int chroma_at(const CodedBatch& image, int plane, ChromaFilter filter, int item,
                              int x, int y) {
  const ChromaPlane& samples = image.chroma[plane];
  const auto read = [&](int column, int row) {
    return YuvDepth<T>::level(
        Reader::template read<T>(samples.row(item, row) + column * samples.sample_stride));
  };
  if (!filter.linear) return read(x >> image.chroma_columns_log2, y >> image.chroma_rows_log2);
  const ChromaTaps across = chroma_taps(x, image.chroma_columns_log2, image.chroma_width());
  const ChromaTaps down = chroma_taps(y, image.chroma_rows_log2, image.chroma_height());
  const auto column = [&](int index) {
    return blend_chroma(read(index, down.near), read(index, down.far));
  };
  return (blend_chroma(column(across.near), column(across.far), filter.far_quarters(x)) + 8) >> 4;
}

/// A chroma sample of one YUV format from another: 4:2:0 takes the mean of two rows of 4:2:2.
template <class Reader>
SUBTEXEL_SHARED std::uint8_t resampled_chroma(const CodedBatch& source, int plane, int rows_log2,
                                              int item, int column, int row) {
  const auto under = [&](int y) {
    return chroma_at<Reader>(source, plane, {}, item, 2 * column,
                             lesser(y, source.main.height - 1));
  };
  return static_cast<std::uint8_t>(
      mean_of(under(row << rows_log2), under((row << rows_log2) + rows_log2)));
}

}  // namespace subtexel::detail
