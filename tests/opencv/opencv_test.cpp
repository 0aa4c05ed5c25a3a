// Views of cv::Mat and cv::cuda::GpuMat.
#include "subtexel/opencv.hpp"

#include <utility>

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

#include "subtexel/subtexel.hpp"

namespace subtexel {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

cv::Mat noise(int rows, int columns) {
  cv::Mat image(rows, columns, CV_8UC3);
  cv::RNG(1).fill(image, cv::RNG::UNIFORM, 0, 256);
  return image;
}

TEST(OpenCv, EachDepthHasItsType) {
  const std::pair<int, Type> depths[] = {
    {CV_8U, Type::uint8},
    {CV_8S, Type::int8},
    {CV_16U, Type::uint16},
    {CV_16S, Type::int16},
    {CV_32S, Type::int32},
    {CV_16F, Type::float16},
    {CV_32F, Type::float32},
    {CV_64F, Type::float64},
#if CV_VERSION_MAJOR >= 5
    {CV_16BF, Type::bfloat16},
    {CV_Bool, Type::boolean},
    {CV_32U, Type::uint32},
    {CV_64S, Type::int64},
    {CV_64U, Type::uint64},
#endif
  };
  for (const auto& [depth, type] : depths) {
    cv::Mat image(2, 5, CV_MAKETYPE(depth, 3));
    const ImageView view = view_of(image);
    EXPECT_EQ(view.type(), type);
    EXPECT_EQ(view.shape(), (Shape{5, 2, 3}));
    EXPECT_EQ(view.strides().row, 15 * size_of(type));
    EXPECT_EQ(view.data(), image.data);
  }
}

TEST(OpenCv, RegionsAreReadAndWrittenInPlace) {
  const cv::Mat source = noise(20, 30);
  cv::Mat target = cv::Mat::zeros(12, 16, CV_8UC3);
  cv::Mat expected = target.clone();
  const cv::Rect from(7, 3, 9, 5);
  const cv::Rect to(2, 4, 9, 5);
  cv::flip(source(from), expected(to), 1);
  Context context = Context::cpu();
  copy(context, view_of(source(from)).flipped_horizontally(), view_of(target(to)));
  EXPECT_EQ(cv::norm(target, expected, cv::NORM_INF), 0);
}

TEST(OpenCv, OnlyAConstImageIsReadOnly) {
  cv::Mat3b image = noise(2, 2);
  EXPECT_TRUE(view_of(image).writable());
  EXPECT_FALSE(view_of(std::as_const(image)).writable());
}

TEST(OpenCv, WhatIsNoImageIsRefused) {
  EXPECT_THAT([] { view_of(cv::Mat()); }, ThrowsMessage<Error>(HasSubstr("empty")));
  EXPECT_THAT([] { view_of(cv::cuda::GpuMat()); }, ThrowsMessage<Error>(HasSubstr("empty")));
  EXPECT_THAT(
      [] {
        view_of(cv::Mat(std::vector{2, 3, 4}, CV_8U));
      },
      ThrowsMessage<Error>(HasSubstr("dimensions")));
}

// An OpenCV without CUDA cannot allocate a GpuMat, but it can wrap memory that exists.
TEST(OpenCv, AGpuMatKeepsItsPitch) {
  Context context = info().gpus.empty() ? Context::cpu() : Context::cuda();
  const cv::Mat source = noise(20, 30);
  const Image memory(context, Type::uint8, {30, 20, 3});
  copy(context, view_of(source), memory);
  const cv::cuda::GpuMat whole(20, 30, CV_8UC3, memory.view().data(),
                               static_cast<std::size_t>(memory.view().strides().row));
  const cv::Rect region(7, 3, 9, 5);
  cv::Mat result(region.size(), CV_8UC3);
  copy(context, view_of(whole(region)), view_of(result));
  context.synchronize();
  EXPECT_EQ(cv::norm(result, source(region), cv::NORM_INF), 0);
  EXPECT_FALSE(view_of(whole).writable());
}

}  // namespace
}  // namespace subtexel
