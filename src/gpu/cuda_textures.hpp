#pragma once

#include <deque>

#include "gpu/cuda_calls.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// Texture objects on the current GPU. CUDA has no way to destroy one in stream order.
class CudaTextures {
 public:
  std::uint64_t create(const TextureShape& texture);
  /// Lets `texture` be destroyed once `stream` has got this far.
  void retire(std::uint64_t texture, Stream stream) noexcept;
  void destroy_retired(bool wait) noexcept;

 private:
  struct Retired {
    cudaTextureObject_t texture;
    cudaEvent_t unused;
  };

  std::deque<Retired> retired_;
};

}  // namespace subtexel::gpu
