// Memory that a CUDA graph owns. CUDA reports the end of a graph on a thread of its own, which may
// not call CUDA. So the memory is only listed then, and the next queue that asks releases it.
#pragma once

#include <vector>

#include "gpu/cuda_calls.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// `block` is in use until `graph`, its copies, their instances and their launches have all ended.
void give_to_graph(cudaGraph_t graph, int device, Block block);

/// The blocks of this GPU whose graphs have ended. They are now the caller's to release.
std::vector<Block> take_from_ended_graphs(int device);

}  // namespace subtexel::gpu
