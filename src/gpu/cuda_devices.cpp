// Finding GPUs and allocating on them, through the CUDA runtime.
#include <atomic>
#include <new>

#include "base/fork.hpp"
#include "gpu/cuda_calls.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {
namespace {

// The process generation in which CUDA was started, or 0.
std::atomic<unsigned> started_in{0};
// A GPU that the library has used.
std::atomic<int> started_gpu{0};

bool usable_here() { return started_in == detail::process_generation(); }

}  // namespace

void require_gpu(int device) {
  if (started_in != 0 && !usable_here()) {
    detail::fail(ErrorCode::device,
                 "GPU {} cannot be used: CUDA was started before this process was forked; start "
                 "workers with 'spawn', or run them on the CPU",
                 device);
  }
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    detail::fail(ErrorCode::device,
                 "GPU {} cannot be used ({}); it needs an NVIDIA driver for CUDA {}, or run on "
                 "the CPU",
                 device, cudaGetErrorString(status), CUDART_VERSION / 1000);
  }
  if (device < 0 || device >= count) {
    detail::fail(ErrorCode::device, "there is no GPU {}; give an index from 0 to {}", device,
                 count - 1);
  }
  start_gpu(device);
  started_gpu = device;
  started_in = detail::process_generation();
}

bool built_with_cuda() { return true; }

std::vector<GpuInfo> list_gpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) {
    cudaGetLastError();
    return {};
  }
  std::vector<GpuInfo> gpus;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, index), "describe a GPU");
    gpus.push_back({.index = index,
                    .name = properties.name,
                    .compute_capability = properties.major * 10 + properties.minor,
                    .memory_bytes = properties.totalGlobalMem});
  }
  return gpus;
}

std::optional<Device> locate(const void* pointer) {
  if (!usable_here()) return Device::cpu();
  // The query starts a context on the current GPU, so that must be one in use.
  const CurrentDevice current(started_gpu);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "find where an image is");
  if (attributes.type == cudaMemoryTypeManaged) return std::nullopt;
  return attributes.type == cudaMemoryTypeDevice ? Device::cuda(attributes.device) : Device::cpu();
}

void* allocate(int device, std::size_t bytes) {
  require_gpu(device);
  const CurrentDevice current(device);
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), fmt::format("allocate {} bytes", bytes).c_str());
  return memory;
}

void release(int device, void* memory) noexcept {
  if (!usable_here()) return;
  const CurrentDevice current(device);
  cudaFree(memory);
}

void* allocate_on_host(int device, std::size_t bytes) {
  require_gpu(device);
  const CurrentDevice current(device);
  void* memory = nullptr;
  const cudaError_t status = cudaHostAlloc(&memory, bytes, cudaHostAllocPortable);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw std::bad_alloc();
  }
  check(status, "pin host memory");
  return memory;
}

void release_on_host(int device, void* memory) noexcept {
  if (!usable_here()) return;
  const CurrentDevice current(device);
  cudaFreeHost(memory);
}

}  // namespace subtexel::gpu
