// A piece of work, and the teaching kernels that do it: one pixel a thread, each through one kind
// of memory.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "subtexel/subtexel.hpp"

namespace study {

/// Rows of elements in the GPU's memory.
struct Rows {
  template <class T>
  __device__ T& at(int x, int y) const {
    return reinterpret_cast<T*>(data + y * pitch)[x];
  }

  template <class T>
  __device__ T clamped(int x, int y) const {
    return at<T>(min(max(x, 0), width - 1), min(max(y, 0), height - 1));
  }

  std::uint8_t* data;
  std::int64_t pitch;
  int width;  ///< in pixels
  int height;
};

struct Buffers {
  Rows source;
  Rows target;
  /// Over the source's elements as one channel, with clamped edges.
  cudaTextureObject_t texture;
};

struct Version {
  void (*launch)(const Buffers&);
  double tolerance = 0;
};

using Operation =
    std::function<void(subtexel::Context&, const subtexel::ImageView&, const subtexel::ImageView&)>;

struct Task {
  const char* name;
  subtexel::Type source_type;
  subtexel::Shape source;
  subtexel::Type target_type;
  subtexel::Shape target;
  Version texture;
  Version global;
  Version shared;
  /// On the CPU it gives the right answer, and on the GPU the library's time.
  Operation library;
  cudaTextureFilterMode filter = cudaFilterModePoint;
};

inline constexpr int kWidth = 7680;
inline constexpr int kHeight = 4320;
/// Every task's sides are multiples of these.
inline constexpr int kBlockWidth = 32;
inline constexpr int kBlockHeight = 8;

/// Launches `Kernel` with a thread for each of `Columns` by `Lines` pixels.
template <void (*Kernel)(Buffers), int Columns = kWidth, int Lines = kHeight>
void each_pixel(const Buffers& buffers) {
  Kernel<<<dim3(Columns / kBlockWidth, Lines / kBlockHeight), dim3(kBlockWidth, kBlockHeight)>>>(
      buffers);
}

__device__ inline int2 in_block() { return {int(threadIdx.x), int(threadIdx.y)}; }
__device__ inline int2 block_corner() {
  return {int(blockIdx.x) * kBlockWidth, int(blockIdx.y) * kBlockHeight};
}
__device__ inline int2 pixel() {
  return {block_corner().x + in_block().x, block_corner().y + in_block().y};
}

/// Shares out the places of a `Columns` by `Lines` tile among the block, and waits for all.
template <int Columns, int Lines, class Visit>
__device__ void together(const Visit& visit) {
  for (int i = in_block().y * kBlockWidth + in_block().x; i < Columns * Lines;
       i += kBlockWidth * kBlockHeight)
    visit(i % Columns, i / Columns);
  __syncthreads();
}

Task sobel_task();
Task difference_task();
Task expansion_task();
Task rotation_task();
Task lookup_task();

void print_filtering(subtexel::Context& gpu);
void print_downscales(subtexel::Context& gpu);

}  // namespace study
