#include "gpu/cuda_graph_memory.hpp"

#include <atomic>

namespace subtexel::gpu {
namespace {

struct Owned {
  int device;
  Block block;
  Owned* next = nullptr;
};

// A stack without a lock or a destructor, since a graph may end while the process exits.
std::atomic<Owned*> ended{nullptr};

void list_as_ended(void* memory) {
  auto* owned = static_cast<Owned*>(memory);
  owned->next = ended;
  while (!ended.compare_exchange_weak(owned->next, owned)) {
  }
}

}  // namespace

void give_to_graph(cudaGraph_t graph, int device, Block block) {
  auto* owned = new Owned{device, block};
  cudaUserObject_t object = nullptr;
  cudaError_t status =
      cudaUserObjectCreate(&object, owned, list_as_ended, 1, cudaUserObjectNoDestructorSync);
  if (status == cudaSuccess) {
    status = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    if (status != cudaSuccess) cudaUserObjectRelease(object, 1);
  } else {
    list_as_ended(owned);
  }
  check(status, "give working memory to a graph");
}

std::vector<Block> take_from_ended_graphs(int device) {
  std::vector<Block> blocks;
  if (ended == nullptr) return blocks;
  for (Owned* next = ended.exchange(nullptr); next != nullptr;) {
    Owned* owned = next;
    next = owned->next;
    if (owned->device == device) {
      blocks.push_back(owned->block);
      delete owned;
    } else {
      list_as_ended(owned);
    }
  }
  return blocks;
}

}  // namespace subtexel::gpu
