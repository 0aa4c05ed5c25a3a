#include "device_choice.hpp"

#include <fmt/format.h>

namespace subtexel::cli {
namespace {

// These were measured on an H100 host: the time to start and end CUDA, and the rate of copies to
// and from pageable memory.
constexpr double kStartSeconds = 0.4;
constexpr double kCopyBytesPerSecond = 8e9;

// Each thread has a stream of its own, so that it waits only for its own files. The handle is
// CUDA's cudaStreamPerThread.
Context gpu_of_thread() { return Context::cuda(0, reinterpret_cast<Stream>(2)); }

}  // namespace

std::optional<Context> open_first_gpu() {
  if (info().gpus.empty()) return std::nullopt;
  return gpu_of_thread();
}

bool is_fault_of_gpu(const Error& error) {
  return error.code() == ErrorCode::device || error.code() == ErrorCode::out_of_memory;
}

void OptionalGpu::give_up(const std::string& file, const Error& error) {
  if (has_failed_.exchange(true)) return;
  warn_(fmt::format("warning: the GPU failed on '{}', so the CPU does the remaining work: {}", file,
                    error.what()));
}

DeviceChoice::DeviceChoice(const Settings& settings, OptionalGpu& optional_gpu)
    : optional_gpu_(optional_gpu),
      automatic_(settings.device == "auto"),
      cpu_(Context::cpu(settings.threads)) {
  if (settings.device == "cuda") gpu_ = gpu_of_thread();
}

void DeviceChoice::run(const Workload& workload, const std::function<void(Context&)>& work) {
  if (!chooses_gpu(workload)) return work(cpu_);
  try {
    return work(*gpu_);
  } catch (const Error& error) {
    if (!automatic_ || !is_fault_of_gpu(error)) throw;
    optional_gpu_.give_up(workload.file, error);
  }
  work(cpu_);
}

bool DeviceChoice::chooses_gpu(const Workload& workload) try {
  return automatic_ ? gpu_is_faster(workload) : gpu_.has_value();
} catch (const Error& error) {
  if (!is_fault_of_gpu(error)) throw;
  optional_gpu_.give_up(workload.file, error);
  return false;
}

bool DeviceChoice::gpu_is_faster(const Workload& workload) {
  if (optional_gpu_.has_failed()) return false;
  const double saved = workload.cpu_seconds / cpu_.threads() - workload.bytes / kCopyBytesPerSecond;
  if (!gpu_tried_ && saved * static_cast<double>(workload.remaining) > kStartSeconds) {
    gpu_tried_ = true;
    gpu_ = optional_gpu_.open();
  }
  return gpu_ && saved > 0;
}

}  // namespace subtexel::cli
