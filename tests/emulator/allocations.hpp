// The emulated GPU's global memory: host allocations of exact size, which kernels may not leave.
#pragma once

#include <cstddef>

namespace subtexel::emulator {

/// Aligned to 256 bytes and filled with a pattern.
void* allocate(std::size_t bytes);
void release(const void* memory) noexcept;

/// Puts the first `bytes` of an allocation out of bounds, so that it can start at any alignment.
void forbid_start(const void* memory, std::size_t bytes);

bool is_allocated(const void* pointer, std::size_t bytes);
std::size_t allocated_bytes();

}  // namespace subtexel::emulator
