#pragma once

#include <optional>

#include "subtexel/view.hpp"

namespace subtexel::gpu {

/// Who owns the memory at `pointer`; empty for managed memory, which every device can use. It never
/// starts CUDA: until a queue has been opened, all memory counts as the host's. It is defined
/// beside the implementation of gpu/queue.hpp that is linked.
std::optional<Device> locate(const void* pointer);

}  // namespace subtexel::gpu
