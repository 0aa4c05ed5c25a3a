#pragma once

#include <stdexcept>

#include "subtexel/subtexel.hpp"

namespace study {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// A copy of host pixels on the GPU, with a texture over its elements as one channel.
class TexturedImage {
 public:
  TexturedImage(subtexel::Context& gpu, const subtexel::ImageView& pixels,
                cudaTextureFilterMode filter)
      : image_(gpu, pixels.type(), pixels.shape()) {
    subtexel::copy(gpu, pixels, image_);
    gpu.synchronize();
    cudaResourceDesc memory{};
    memory.resType = cudaResourceTypePitch2D;
    memory.res.pitch2D = {
        view().data(),
        pixels.type() == subtexel::Type::uint8 ? cudaCreateChannelDesc<unsigned char>()
                                               : cudaCreateChannelDesc<float>(),
        static_cast<std::size_t>(pixels.width() * pixels.channels()),
        static_cast<std::size_t>(pixels.height()), static_cast<std::size_t>(view().strides().row)};
    cudaTextureDesc reading{};
    reading.addressMode[0] = reading.addressMode[1] = cudaAddressModeClamp;
    reading.filterMode = filter;
    check(cudaCreateTextureObject(&texture_, &memory, &reading, nullptr));
  }
  TexturedImage(const TexturedImage&) = delete;
  TexturedImage& operator=(const TexturedImage&) = delete;
  ~TexturedImage() { cudaDestroyTextureObject(texture_); }

  [[nodiscard]] subtexel::ImageView view() const { return image_.view(); }
  [[nodiscard]] cudaTextureObject_t texture() const { return texture_; }

 private:
  subtexel::Image image_;
  cudaTextureObject_t texture_ = 0;
};

}  // namespace study
