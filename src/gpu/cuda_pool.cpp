#include "gpu/cuda_pool.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "gpu/cuda_calls.hpp"

namespace subtexel::gpu {
namespace {

constexpr const char* kAllocate = "allocate working memory";

/// cudaMemPoolDestroy() promises to wait for queued releases and for live blocks, but CUDA 13.0's
/// driver crashes on both. So no pool is destroyed: an emptied one waits here for the next context.
class SparePools {
 public:
  static SparePools& instance() {
    static auto* const pools = new SparePools;  // outlives the contexts that end at exit
    return *pools;
  }

  cudaMemPool_t take_or_create(int device) {
    {
      const std::scoped_lock lock(mutex_);
      if (const auto spare = pools_.extract(device)) return spare.mapped();
    }
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
    // Reusing memory whose release is still queued would make an upload wait for the caller's work.
    int allowed = 0;
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &allowed),
          "configure a memory pool");
    return pool;
  }

  void add(int device, cudaMemPool_t pool) {
    const std::scoped_lock lock(mutex_);
    pools_.emplace(device, pool);
  }

 private:
  std::mutex mutex_;
  std::multimap<int, cudaMemPool_t> pools_;  // by device
};

class DriverPool final : public CudaPool {
 public:
  explicit DriverPool(int device)
      : device_(device), pool_(SparePools::instance().take_or_create(device)) {}

  // With a threshold of zero, blocks that are still in use go back at a later synchronization.
  ~DriverPool() override {
    std::uint64_t nothing = 0;
    cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &nothing);
    cudaMemPoolTrimTo(pool_, 0);
    SparePools::instance().add(device_, pool_);
  }

  Block allocate(std::size_t bytes, Stream stream) override {
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream), kAllocate);
    return {static_cast<std::byte*>(memory), bytes};
  }

  void release(Block block, Stream stream) noexcept override { cudaFreeAsync(block.data, stream); }

  void keep(std::size_t bytes) override {
    std::uint64_t threshold = bytes;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold),
          "configure a memory pool");
  }

 private:
  int device_;
  cudaMemPool_t pool_;
};

/// cudaFree() waits for the whole GPU, so released blocks are kept for a request of the same size,
/// which a repeated call makes. An event tells when the stream is done with each.
class PlainPool final : public CudaPool {
 public:
  ~PlainPool() override { free_beyond(0); }

  Block allocate(std::size_t bytes, Stream /*stream*/) override {
    const auto idle = std::ranges::find_if(released_, [bytes](const Released& entry) {
      return entry.block.bytes == bytes && cudaEventQuery(entry.unused) == cudaSuccess;
    });
    if (idle != released_.end()) return take(idle);
    void* memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) {
      cudaGetLastError();
      free_beyond(0);
      check(cudaMalloc(&memory, bytes), kAllocate);
    }
    return {static_cast<std::byte*>(memory), bytes};
  }

  void release(Block block, Stream stream) noexcept override {
    cudaEvent_t unused = nullptr;
    if (cudaEventCreateWithFlags(&unused, cudaEventDisableTiming) != cudaSuccess) return;
    cudaEventRecord(unused, stream);
    released_.push_back({block, unused});
    released_bytes_ += block.bytes;
    free_beyond(kept_bytes_);
  }

  void keep(std::size_t bytes) override { kept_bytes_ = bytes; }

 private:
  struct Released {
    Block block;
    cudaEvent_t unused;
  };

  Block take(const std::deque<Released>::iterator& entry) noexcept {
    const Block block = entry->block;
    cudaEventDestroy(entry->unused);
    released_.erase(entry);
    released_bytes_ -= block.bytes;
    return block;
  }

  void free_beyond(std::size_t bytes) noexcept {
    constexpr std::size_t kMostBlocks = 256;  // so that the search for one stays short
    while (released_bytes_ > bytes || released_.size() > kMostBlocks) {
      cudaEventSynchronize(released_.front().unused);
      cudaFree(take(released_.begin()).data);
    }
  }

  std::deque<Released> released_;  // oldest first
  std::size_t released_bytes_ = 0;
  std::size_t kept_bytes_ = 0;
};

}  // namespace

std::unique_ptr<CudaPool> create_pool(int device) {
  if (attribute_of(device, cudaDevAttrMemoryPoolsSupported) == 0)
    return std::make_unique<PlainPool>();
  return std::make_unique<DriverPool>(device);
}

}  // namespace subtexel::gpu
