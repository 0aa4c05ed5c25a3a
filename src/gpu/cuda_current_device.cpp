// Switching GPUs without cudaSetDevice(). Setting the earlier device again would start a context on
// it, which for a thread that never chose one takes hundreds of MB of GPU 0. So the wanted GPU's
// primary context is pushed onto the driver's stack, where the runtime finds it, and popped again.
#include <cuda.h>

#include <atomic>

#include "gpu/cuda_calls.hpp"

namespace subtexel::gpu {
namespace {

// The library is not linked with the driver, so that it loads on a machine that has none.
template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault, nullptr);
#else
  cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr);
#endif
  return reinterpret_cast<Function*>(address);
}

// Each is retained once and for good, as the runtime does. Null if the GPU refuses.
CUcontext primary_context(int device) {
  constexpr int kMostDevices = 1024;
  static std::atomic<CUcontext> retained[kMostDevices];
  static auto* const get_device = driver_function<decltype(cuDeviceGet)>("cuDeviceGet");
  static auto* const retain =
      driver_function<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  if (device >= kMostDevices) return nullptr;
  CUcontext context = retained[device];
  CUdevice handle = 0;
  if (context == nullptr && get_device(&handle, device) == CUDA_SUCCESS &&
      retain(&context, handle) == CUDA_SUCCESS) {
    retained[device] = context;
  }
  return context;
}

}  // namespace

CurrentDevice::CurrentDevice(int device) noexcept {
  int current = 0;
  if (cudaGetDevice(&current) != cudaSuccess || current == device) return;
  static auto* const push = driver_function<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  CUcontext context = primary_context(device);
  pushed_ = context != nullptr && push(context) == CUDA_SUCCESS;
}

CurrentDevice::~CurrentDevice() {
  if (!pushed_) return;
  static auto* const pop = driver_function<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
  CUcontext context = nullptr;
  pop(&context);
}

void start_gpu(int device) {
  const CurrentDevice scope(device);
  int current = 0;
  check(cudaGetDevice(&current), "start the GPU");
  // A GPU that refused its context, as a full one does, says why to the runtime.
  check(current == device ? cudaSuccess : cudaInitDevice(device, 0, 0), "start the GPU");
  if (current != device) detail::fail(ErrorCode::device, "GPU {} could not be started", device);
}

}  // namespace subtexel::gpu
