// Writing YUV of any depth, subsampling and siting. These stages make one chroma sample, and the
// luma of the pixels under it.
#pragma once

#include "base/pixel_index.hpp"
#include "engines/pointwise/job.hpp"
#include "subtexel/detail/sampling.hpp"

namespace subtexel::detail {

/// Calls visit(pixel) for each pixel that a chroma sample covers.
template <class Visit>
SUBTEXEL_SHARED void for_each_pixel_under(const CodedBatch& image, PixelIndex sample,
                                          const Visit& visit) {
  const int right = lesser((sample.x + 1) << image.chroma_columns_log2, image.main.width);
  const int bottom = lesser((sample.y + 1) << image.chroma_rows_log2, image.main.height);
  for (int y = sample.y << image.chroma_rows_log2; y < bottom; ++y) {
    for (int x = sample.x << image.chroma_columns_log2; x < right; ++x)
      visit(PixelIndex{x, y, sample.item});
  }
}

/// Calls visit(pixel) eight times, so that the chroma sample is the mean of the visited pixels.
/// Repeats give the weights, which along a row are 2 and 2 for a centred sample, or 1, 2 and 1
/// around the pixel on which a left-sited sample lies.
template <class Visit>
SUBTEXEL_SHARED void for_each_chroma_tap(const CodedBatch& image, bool left_sited,
                                         PixelIndex sample, const Visit& visit) {
  const int across = image.chroma_columns_log2;
  const int down = image.chroma_rows_log2;
  SUBTEXEL_UNROLL
  for (int tap = 0; tap < 8; ++tap) {
    const int step = left_sited ? (tap % 4 + 1) / 2 - 1 : tap % 4 / 2;
    visit(PixelIndex{lesser(greater((sample.x << across) + step * across, 0), image.main.width - 1),
                     lesser((sample.y << down) + tap / 4 * down, image.main.height - 1),
                     sample.item});
  }
}

template <class T>
SUBTEXEL_SHARED T& chroma_sample(const CodedBatch& image, int plane, PixelIndex sample) {
  const ChromaPlane& samples = image.chroma[plane];
  return *reinterpret_cast<T*>(samples.row(sample.item, sample.y) +
                               sample.x * samples.sample_stride);
}

template <class T>
struct EncodeAnyYuv {
  using Depth = YuvDepth<T>;

  SUBTEXEL_SHARED void operator()(PixelIndex sample) const {
    const RgbToYuv& encoding = job.encoding;
    const auto weigh = [&](const int(&weights)[3], PixelIndex at) {
      return weights[0] * element_at<T>(job.source, at, 0) +
             weights[1] * element_at<T>(job.source, at, 1) +
             weights[2] * element_at<T>(job.source, at, 2);
    };
    for_each_pixel_under(job.target, sample, [&](PixelIndex at) {
      element_at<T>(job.target.main, at) =
          Depth::element((weigh(encoding.y, at) + encoding.y_bias) >> Depth::kEncodingBits);
    });
    constexpr std::int64_t kBias = std::int64_t{2 * Depth::kGrey + 1} << (Depth::kEncodingBits + 2);
    std::int64_t sums[] = {kBias, kBias};
    for_each_chroma_tap(job.target, job.left_sited, sample, [&](PixelIndex at) {
      sums[0] += weigh(encoding.u, at);
      sums[1] += weigh(encoding.v, at);
    });
    SUBTEXEL_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      chroma_sample<T>(job.target, plane, sample) =
          Depth::element(static_cast<int>(sums[plane] >> (Depth::kEncodingBits + 3)));
    }
  }

  EncodeJob job;
};

template <class From, class To>
struct RecodeAnyYuv {
  SUBTEXEL_SHARED void operator()(PixelIndex sample) const {
    const CodedBatch& source = job.source;
    for_each_pixel_under(job.target, sample, [&](PixelIndex at) {
      const int level = YuvDepth<From>::level(element_at<From>(source.main, at));
      element_at<To>(job.target.main, at) = rescaled(static_cast<float>(level), 0, 0);
    });
    // Chroma is filtered along a row only where its width changes.
    const int growth = source.chroma_columns_log2 - job.target.chroma_columns_log2;
    const ChromaFilter enlarging{job.filter.linear && growth > 0, job.filter.left_sited};
    SUBTEXEL_NO_UNROLL
    for (int plane = 0; plane < 2; ++plane) {
      int sum = 0;
      for_each_chroma_tap(
          job.target, job.filter.left_sited && growth < 0, sample, [&](PixelIndex at) {
            sum += chroma_at<PlainReader, From>(source, plane, enlarging, at.item, at.x, at.y);
          });
      chroma_sample<To>(job.target, plane, sample) =
          rescaled(static_cast<float>(sum) / 8, YuvDepth<From>::kGrey, YuvDepth<To>::kGrey);
    }
  }

  /// Converts a level to the target's depth, so that `zero` maps to `new_zero`. The scale is a
  /// power of two for limited range, and the ratio of the highest levels for full range.
  [[nodiscard]] SUBTEXEL_SHARED To rescaled(float level, int zero, int new_zero) const {
    const float less = job.is_full_range ? 1 : 0;
    const float ratio = (2 * YuvDepth<To>::kGrey - less) / (2 * YuvDepth<From>::kGrey - less);
    const float moved = (level - to_float(zero)) * ratio + to_float(new_zero);
    return YuvDepth<To>::element(static_cast<int>(floorf(moved + 0.5F)));
  }

  RecodeJob job;
};

inline Batch chroma_area(const CodedBatch& image) {
  return cropped(image.main, {0, 0, image.chroma_width(), image.chroma_height()});
}

/// Calls `visitor` with an element of a YUV format.
template <class Visitor>
inline __attribute__((always_inline)) void with_yuv_element(const CodedBatch& image,
                                                            const Visitor& visitor) {
  image.main.type == Type::uint8 ? visitor(std::uint8_t{}) : visitor(std::uint16_t{});
}

}  // namespace subtexel::detail
