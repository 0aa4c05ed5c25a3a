#include "emulator/allocations.hpp"
#include "emulator/queue.hpp"
#include "emulator/streams.hpp"
#include "harness/platform.hpp"

namespace subtexel::harness {

std::vector<std::string> backend_names() { return {"emulator", "emulator_large"}; }

Context open_gpu(const std::string& name) {
  emulator::set_limits(name == "emulator_large" ? emulator::kLargeGpu : emulator::kSmallGpu);
  return Context::cuda();
}

std::shared_ptr<CUstream_st> create_stream() {
  return {emulator::create_stream(), emulator::destroy_stream};
}

std::function<void()> capture_graph(Stream stream, const std::function<void()>& work) {
  emulator::begin_capture(stream);
  try {
    work();
  } catch (...) {
    emulator::end_capture(stream);
    throw;
  }
  return [graph = emulator::end_capture(stream), stream] {
    emulator::launch_graph(graph, stream);
    emulator::drain(stream);
  };
}

void forbid_start(const void* memory, std::size_t bytes) { emulator::forbid_start(memory, bytes); }

}  // namespace subtexel::harness
