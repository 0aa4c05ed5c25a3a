#pragma once

#include <memory>

#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// Device memory that is allocated and released in a stream's order. Its GPU is current whenever it
/// is used or destroyed. Blocks that were not released stay valid after it is gone, and any pool of
/// the same GPU may release them.
class CudaPool {
 public:
  virtual ~CudaPool() = default;

  virtual Block allocate(std::size_t bytes, Stream stream) = 0;
  virtual void release(Block block, Stream stream) noexcept = 0;
  /// Released memory beyond this much goes back to the driver.
  virtual void keep(std::size_t bytes) = 0;
};

/// One of CUDA's memory pools, or a stand-in on a GPU that has none, as virtual ones do.
std::unique_ptr<CudaPool> create_pool(int device);

}  // namespace subtexel::gpu
