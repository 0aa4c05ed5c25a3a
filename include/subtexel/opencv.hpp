// Views of OpenCV's images, which share their pixels. The library does not link with OpenCV, so
// only a program that includes this header needs it. OpenCV's colour images are usually
// Format::bgr.
#pragma once

#include <string>

#include <opencv2/core/cuda.hpp>
#include <opencv2/core/mat.hpp>
#include <opencv2/core/version.hpp>

#include "subtexel/error.hpp"
#include "subtexel/view.hpp"

namespace subtexel {
namespace detail {

inline Type type_of_opencv_depth(int depth) {
  switch (depth) {
    case CV_8U: return Type::uint8;
    case CV_8S: return Type::int8;
    case CV_16U: return Type::uint16;
    case CV_16S: return Type::int16;
    case CV_32S: return Type::int32;
    case CV_16F: return Type::float16;
    case CV_32F: return Type::float32;
    case CV_64F: return Type::float64;
#if CV_VERSION_MAJOR >= 5
    case CV_16BF: return Type::bfloat16;
    case CV_Bool: return Type::boolean;
    case CV_32U: return Type::uint32;
    case CV_64S: return Type::int64;
    case CV_64U: return Type::uint64;
#endif
    default:
      throw Error(ErrorCode::unsupported_type, "view_of: OpenCV's depth " + std::to_string(depth) +
                                                   " has no subtexel type; convert the image");
  }
}

/// `Byte` is const for a view that cannot be an output.
template <class Byte, class OpenCvImage>
ImageView view_of_opencv(const OpenCvImage& image) {
  if (image.empty()) {
    throw Error(ErrorCode::invalid_argument,
                "view_of: the image is empty; check that it was read, or create() it first");
  }
  // A cv::Mat of more than two dimensions has -1 rows.
  if (image.rows < 0)
    throw Error(ErrorCode::invalid_argument, "view_of: the cv::Mat has more than two dimensions");
  Byte* data = image.data;
  const auto pitch = static_cast<std::int64_t>(image.step1() * image.elemSize1());
  return ImageView::interleaved(data, type_of_opencv_depth(image.depth()),
                                {image.cols, image.rows, image.channels()}, pitch);
}

}  // namespace detail

/// Returns a view of an image on the host, which may be a region such as `mat(rect)`. The view of a
/// const image cannot be an output. Throws Error for an empty image, since subtexel never allocates
/// an output.
inline ImageView view_of(cv::Mat& image) {
  return detail::view_of_opencv<uchar>(image).on(Device::cpu());
}
inline ImageView view_of(cv::Mat&& image) { return view_of(image); }
inline ImageView view_of(const cv::Mat& image) {
  return detail::view_of_opencv<const uchar>(image).on(Device::cpu());
}

/// The same for an image on a GPU. A GpuMat does not know its GPU, so each call asks the driver
/// unless you add ImageView::on().
inline ImageView view_of(cv::cuda::GpuMat& image) { return detail::view_of_opencv<uchar>(image); }
inline ImageView view_of(cv::cuda::GpuMat&& image) { return view_of(image); }
inline ImageView view_of(const cv::cuda::GpuMat& image) {
  return detail::view_of_opencv<const uchar>(image);
}

}  // namespace subtexel
