#include "mock_cuda/runtime.hpp"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "emulator/allocations.hpp"
#include "emulator/block.hpp"
#include "emulator/queue.hpp"

namespace {

using namespace subtexel;

std::set<int> started;
std::map<const void*, int> owners;  // the GPU of each allocation

// The driver's stack of contexts. A thread that has chosen none is on GPU 0.
thread_local std::vector<int> current{0};

// As in CUDA, nearly every call starts a context on the current GPU.
cudaError_t use_current() {
  started.insert(current.back());
  return cudaSuccess;
}

template <class Handle>
cudaError_t create(Handle* handle) {
  *handle = reinterpret_cast<Handle>(&started);
  return use_current();
}

cudaError_t find_in_driver(const std::string& name, void** function) {
  // A context is its GPU's index, plus one so that it is not null.
  static const std::map<std::string, void*> functions{
      {"cuDeviceGet", reinterpret_cast<void*>(+[](CUdevice* device, int index) {
         *device = index;
         return CUDA_SUCCESS;
       })},
      {"cuDevicePrimaryCtxRetain", reinterpret_cast<void*>(+[](CUcontext* context, int device) {
         started.insert(device);
         *context = reinterpret_cast<CUcontext>(std::intptr_t{device} + 1);
         return CUDA_SUCCESS;
       })},
      {"cuCtxPushCurrent", reinterpret_cast<void*>(+[](CUcontext context) {
         current.push_back(static_cast<int>(reinterpret_cast<std::intptr_t>(context) - 1));
         return CUDA_SUCCESS;
       })},
      {"cuCtxPopCurrent", reinterpret_cast<void*>(+[](CUcontext*) {
         current.pop_back();
         return CUDA_SUCCESS;
       })}};
  *function = functions.at(name);
  return cudaSuccess;
}

}  // namespace

std::set<int> subtexel::mock_cuda::started_gpus() { return started; }

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's functions.
#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned,
                                             unsigned long long, cudaDriverEntryPointQueryResult*) {
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
#endif
  return find_in_driver(name, function);
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = current.back();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current.back() = device;
  return use_current();
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  const std::map<cudaDeviceAttr, int> values{
      {cudaDevAttrMultiProcessorCount, emulator::kSmallGpu.multiprocessors},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, emulator::kSmallGpu.shared_per_block},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, emulator::kSmallGpu.shared_per_multiprocessor},
      {cudaDevAttrComputeCapabilityMajor, 7},
      {cudaDevAttrComputeCapabilityMinor, 5},
      {cudaDevAttrMemoryPoolsSupported, 0}};
  *value = values.at(which);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = emulator::allocate(bytes);
  owners[*memory] = current.back();
  return use_current();
}

cudaError_t cudaFree(void* memory) {
  owners.erase(memory);
  emulator::release(memory);
  return use_current();
}

cudaError_t cudaHostAlloc(void** memory, std::size_t bytes, unsigned) {
  *memory = std::malloc(bytes);
  return use_current();
}

cudaError_t cudaFreeHost(void* memory) {
  std::free(memory);
  return use_current();
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  if (emulator::is_allocated(pointer, 1)) {
    attributes->type = cudaMemoryTypeDevice;
    attributes->device = std::prev(owners.upper_bound(pointer))->second;
  }
  return use_current();
}

cudaError_t cudaMemcpy2DAsync(void* target, std::size_t target_pitch, const void* source,
                              std::size_t source_pitch, std::size_t bytes, std::size_t rows,
                              cudaMemcpyKind, cudaStream_t) {
  for (std::size_t y = 0; y < rows; ++y) {
    std::memcpy(static_cast<char*>(target) + y * target_pitch,
                static_cast<const char*>(source) + y * source_pitch, bytes);
  }
  return use_current();
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t bytes,
                            cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, 0, source, 0, bytes, 1, kind, stream);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  emulator::run_grid(reinterpret_cast<void (*)(const void*)>(const_cast<void*>(kernel)),
                     {config->gridDim.x, static_cast<int>(config->blockDim.x),
                      static_cast<int>(config->dynamicSmemBytes)},
                     arguments[0]);
  return use_current();
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) { return create(stream); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return create(event); }
const char* cudaGetErrorString(cudaError_t) { return "operation not supported"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
// NOLINTEND(readability-identifier-naming)

// The other functions only succeed or fail, and leave their results as the library initialised
// them. Their names are given to the linker alone, which spares declaring each one's parameters.
#define MOCK_NAME(name) #name
#define MOCK(name, result)                        \
  cudaError_t mock_##name() asm(MOCK_NAME(name)); \
  cudaError_t mock_##name() { return result; }

// NOLINTBEGIN(readability-identifier-naming)
MOCK(cudaEventDestroy, use_current())
MOCK(cudaEventQuery, use_current())
MOCK(cudaEventRecord, use_current())
MOCK(cudaEventSynchronize, use_current())
MOCK(cudaFuncGetAttributes, use_current())
MOCK(cudaFuncSetAttribute, use_current())
MOCK(cudaStreamDestroy, use_current())
MOCK(cudaStreamGetCaptureInfo, use_current())
MOCK(cudaStreamGetId, use_current())
MOCK(cudaStreamIsCapturing, use_current())
MOCK(cudaStreamSynchronize, use_current())
MOCK(cudaStreamWaitEvent, use_current())

MOCK(cudaCreateTextureObject, cudaErrorNotSupported)
MOCK(cudaDestroyTextureObject, cudaErrorNotSupported)
MOCK(cudaFreeAsync, cudaErrorNotSupported)
MOCK(cudaGetDeviceProperties, cudaErrorNotSupported)
MOCK(cudaGraphRetainUserObject, cudaErrorNotSupported)
MOCK(cudaInitDevice, cudaErrorNotSupported)
MOCK(cudaMallocFromPoolAsync, cudaErrorNotSupported)
MOCK(cudaMemPoolCreate, cudaErrorNotSupported)
MOCK(cudaMemPoolSetAttribute, cudaErrorNotSupported)
MOCK(cudaMemPoolTrimTo, cudaErrorNotSupported)
MOCK(cudaUserObjectCreate, cudaErrorNotSupported)
MOCK(cudaUserObjectRelease, cudaErrorNotSupported)
// NOLINTEND(readability-identifier-naming)
