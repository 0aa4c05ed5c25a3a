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

/// Makes a GPU current for a scope, and touches no other. It has passed require_gpu().
class CurrentDevice {
 public:
  explicit CurrentDevice(int device) noexcept;
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice();

 private:
  bool pushed_ = false;
};

/// Lets this thread allocate and wait on private streams while a graph is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

inline cudaEvent_t create_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return event;
}

inline int attribute_of(int device, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device), "describe the GPU");
  return value;
}

/// Throws Error unless CurrentDevice can switch to this GPU.
void start_gpu(int device);

/// Throws Error unless GPU `device` exists and this process may use it.
void require_gpu(int device);

}  // namespace subtexel::gpu
