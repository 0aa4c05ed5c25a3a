#pragma once

#include <optional>

#include "subtexel/view.hpp"

namespace subtexel::gpu {

/// The device that holds the memory at `pointer`, or nothing for managed memory, which every device
/// can use. This never starts CUDA: until a queue has been opened, all memory counts as the host's.
/// Each implementation of gpu/queue.hpp has its own definition.
std::optional<Device> locate(const void* pointer);

}  // namespace subtexel::gpu
