// Helpers for the files that call the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include "base/fail.hpp"

namespace subtexel::gpu {

/// Throws Error, and clears CUDA's last error so that the next call starts clean.
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  if (status == cudaErrorMemoryAllocation) {
    detail::fail(ErrorCode::out_of_memory,
                 "the GPU has too little free memory to {}; free some, or use smaller images",
                 action);
  }
  if (status == cudaErrorNoKernelImageForDevice) {
    detail::fail(ErrorCode::device,
                 "this subtexel has no kernels for this GPU; build it again with the GPU's "
                 "architecture in CMAKE_CUDA_ARCHITECTURES");
  }
  detail::fail(ErrorCode::device, "CUDA could not {}: {}", action, cudaGetErrorString(status));
}

/// Makes a GPU current for a scope. A failure here shows in the next checked call.
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) noexcept {
    cudaGetDevice(&previous_);
    changed_ = previous_ != device;
    if (changed_) cudaSetDevice(device);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    if (changed_) cudaSetDevice(previous_);
  }

 private:
  int previous_ = 0;
  bool changed_;
};

/// Throws Error unless GPU `device` exists and this process may use it.
void require_gpu(int device);

}  // namespace subtexel::gpu
