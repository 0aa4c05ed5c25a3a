// What differs between tests that are linked with the real library and with the emulator.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace subtexel::harness {

/// Every CPU target of this machine and "cuda"; or only "emulator".
std::vector<std::string> backend_names();

/// Makes it a fault to touch the first `bytes` of a GPU allocation, where that can be checked.
void forbid_start(const void* memory, std::size_t bytes);

}  // namespace subtexel::harness
