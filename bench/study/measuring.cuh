// What the experiments share: timing, test images, and the comparison of results.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>

#include "cuda_objects.cuh"
#include "task.cuh"

namespace study {

using subtexel::Image;
using subtexel::ImageView;
using subtexel::Shape;
using subtexel::Type;

/// Calls rotate over this many sets of buffers, so that none finds its pixels in the GPU's cache.
inline constexpr int kBufferSets = 4;

template <class Round>
double median_of_rounds(const Round& round) {
  std::array<double, 7> times{};
  round();
  for (double& time : times) time = round();
  std::ranges::sort(times);
  return times[times.size() / 2];
}

/// `call(set)` queues work on one set of buffers.
inline double gpu_microseconds(const std::function<void(int)>& call) {
  constexpr int kCalls = 12;
  cudaEvent_t start = nullptr;
  cudaEvent_t end = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  const double time = median_of_rounds([&] {
    call(kBufferSets - 1);  // the others queue up behind it
    check(cudaEventRecord(start));
    for (int index = 0; index < kCalls; ++index) call(index % kBufferSets);
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, end));
    return milliseconds * 1e3 / kCalls;
  });
  cudaEventDestroy(start);
  cudaEventDestroy(end);
  return time;
}

template <class Visit>
void with_element(Type type, const Visit& visit) {
  type == Type::uint8 ? visit(std::uint8_t{})
                      : (type == Type::int16 ? visit(std::int16_t{}) : visit(float{}));
}

/// On the host, with whole numbers from 0 to 255.
inline Image noise(Type type, Shape shape) {
  Image image(type, shape);
  std::minstd_rand random;
  with_element(type, [&]<class T>(T) {
    for (int y = 0; y < shape.height; ++y)
      std::generate_n(image.view().row<T>(y), shape.width * shape.channels,
                      [&] { return static_cast<T>(random() >> 23); });
  });
  return image;
}

inline bool agree(const ImageView& a, const ImageView& b, double tolerance) {
  bool close = true;
  with_element(a.type(), [&]<class T>(T) {
    for (int y = 0; close && y < a.height(); ++y) {
      close = std::equal(a.row<T>(y), a.row<T>(y) + a.width() * a.channels(), b.row<T>(y),
                         [&](double x, double z) { return std::abs(x - z) <= tolerance; });
    }
  });
  return close;
}

inline Rows rows_of(const ImageView& image) {
  return {static_cast<std::uint8_t*>(image.data()), image.strides().row, image.width(),
          image.height()};
}

}  // namespace study
