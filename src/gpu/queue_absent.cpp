// gpu/queue.hpp in a build without nvcc.
#include "gpu/queue.hpp"

#include "base/fail.hpp"

namespace subtexel::gpu {
namespace {

[[noreturn]] void refuse(int device) {
  detail::fail(ErrorCode::device,
               "GPU {} cannot be used: this subtexel was built without CUDA; put nvcc on the PATH "
               "and build it again, or run on the CPU",
               device);
}

}  // namespace

bool built_with_cuda() { return false; }
std::vector<GpuInfo> list_gpus() { return {}; }
std::unique_ptr<Queue> open_queue(int device, Stream /*stream*/) { refuse(device); }
std::optional<Device> locate(const void* /*pointer*/) { return Device::cpu(); }
void* allocate(int device, std::size_t /*bytes*/) { refuse(device); }
void release(int /*device*/, void* /*memory*/) noexcept {}
void* allocate_on_host(int device, std::size_t /*bytes*/) { refuse(device); }
void release_on_host(int /*device*/, void* /*memory*/) noexcept {}

}  // namespace subtexel::gpu
