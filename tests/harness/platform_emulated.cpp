#include "emulator/allocations.hpp"
#include "harness/platform.hpp"

namespace subtexel::harness {

std::vector<std::string> backend_names() { return {"emulator"}; }

void forbid_start(const void* memory, std::size_t bytes) { emulator::forbid_start(memory, bytes); }

}  // namespace subtexel::harness
