// Images of any Format as kernels see them, and where their chroma samples lie.
#pragma once

#include <optional>

#include "base/batch.hpp"
#include "base/bayer.hpp"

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

/// The usual ways in which an image lies in memory, for which there are fast kernels.
enum class Packing { interleaved, planar, nv12, i420, yuyv, mosaic };

std::optional<Packing> packing_of(const CodedBatch& image);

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
