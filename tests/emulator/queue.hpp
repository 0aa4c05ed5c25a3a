#pragma once

#include "gpu/queue.hpp"

namespace subtexel::emulator {

/// kSmallGpu has Turing's shared memory, the least of any supported GPU, and kLargeGpu has
/// Hopper's, the most. Both have so few multiprocessors that even a small image is split into long
/// bands of rows.
inline constexpr gpu::Limits kSmallGpu{
    .multiprocessors = 2, .shared_per_block = 64 << 10, .shared_per_multiprocessor = 64 << 10};
inline constexpr gpu::Limits kLargeGpu{
    .multiprocessors = 3, .shared_per_block = 227 << 10, .shared_per_multiprocessor = 228 << 10};

/// Sets the limits of the queues that this thread opens from now on.
void set_limits(const gpu::Limits& limits);

}  // namespace subtexel::emulator
