#include <utility>

#include "program.hpp"

using namespace subtexel;

int main() try {
  check_enumerators();
  check_structs();
  check_views();
  check_sampler();
  check_files();

  Context first = Context::cpu(2);
  Context cpu = std::move(first);
  EXPECT(cpu.threads() == 2 && cpu.device() == Device::cpu());
  cpu = Context::cpu();
  check_operations(cpu);

  const Info machine = info();
  EXPECT(machine.version == version() && !machine.vector_target.empty());
  if (machine.gpus.empty()) {
    EXPECT(fails_with(ErrorCode::device, [] { Context::cuda(); }));
  } else {
    std::puts("The operations now run on the GPU.");
    const Stream stream = nullptr;
    Context gpu = Context::cuda(0, stream);
    gpu.set_stream(stream);
    EXPECT(machine.built_with_cuda && gpu.device() == Device::cuda());
    check_operations(gpu);
  }
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "A call failed: %s\n", error.what());
  return 1;
}
