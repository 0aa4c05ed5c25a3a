// gpu/queue.hpp on the CUDA runtime.
#include <limits>
#include <map>
#include <utility>

#include "base/fork.hpp"
#include "gpu/cuda_calls.hpp"
#include "gpu/cuda_graph_memory.hpp"
#include "gpu/cuda_marks.hpp"
#include "gpu/cuda_pool.hpp"
#include "gpu/cuda_textures.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {
namespace {

// The released memory that the pool always keeps: enough for the plans and a temporary 8K frame.
constexpr std::size_t kAlwaysKeptBytes = std::size_t{256} << 20;

/// A scope in which a GPU is current, and a capture does not forbid allocating or waiting.
struct Housekeeping {
  explicit Housekeeping(int device) noexcept : current(device) {}

  CurrentDevice current;
  RelaxedCapture relaxed;
};

class CudaFence final : public Fence {
 public:
  CudaFence(const Queue& queue, int device) : queue_(queue), device_(device) {}

  ~CudaFence() override {
    const CurrentDevice current(device_);
    cudaEventDestroy(event_);
  }

  void place() override {
    const CurrentDevice current(device_);
    check(cudaEventRecord(event_, queue_.stream()), "record an event");
  }

  bool is_passed() override {
    const Housekeeping scope(device_);
    return cudaEventQuery(event_) == cudaSuccess;
  }

  void wait() noexcept override {
    const Housekeeping scope(device_);
    cudaEventSynchronize(event_);
  }

 private:
  const Queue& queue_;
  int device_;
  cudaEvent_t event_ = create_event();
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(int device, Stream stream) : device_(device), stream_(stream) {
    limits_ = {.multiprocessors = attribute_of(device, cudaDevAttrMultiProcessorCount),
               .shared_per_block = attribute_of(device, cudaDevAttrMaxSharedMemoryPerBlockOptin),
               .shared_per_multiprocessor =
                   attribute_of(device, cudaDevAttrMaxSharedMemoryPerMultiprocessor),
               .compute_capability = 10 * attribute_of(device, cudaDevAttrComputeCapabilityMajor) +
                                     attribute_of(device, cudaDevAttrComputeCapabilityMinor)};
  }

  // CUDA keeps events and streams until the work that is queued on them is done.
  ~CudaQueue() override {
    const Housekeeping scope(device_);
    if (pool_) release_from_ended_graphs();
    textures_.destroy_retired(true);
    marks_.reset();
    pool_.reset();
    if (upload_stream_ != nullptr) cudaStreamDestroy(upload_stream_);
    if (release_stream_ != nullptr) cudaStreamDestroy(release_stream_);
  }

  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] Stream stream() const override { return stream_; }
  void set_stream(Stream stream) override { stream_ = stream; }

  void synchronize() override {
    const CurrentDevice current = enter();
    check(cudaStreamSynchronize(stream_), "finish the stream's work");
  }

  std::optional<Capture> capture() override {
    const CurrentDevice current = enter();
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long id = 0;
    check(cudaStreamGetCaptureInfo(stream_, &status, &id), "use the stream");
    if (status == cudaStreamCaptureStatusNone) return std::nullopt;
    return Capture{id, stream_};
  }

  void launch(const void* kernel, const LaunchShape& shape,
              std::span<const std::byte> params) override {
    if (shape.blocks > std::numeric_limits<int>::max()) {
      detail::reject("the batch needs {} thread blocks, more than one launch has; split it up",
                     shape.blocks);
    }
    const CurrentDevice current = enter();
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(static_cast<unsigned>(shape.blocks));
    config.blockDim = dim3(static_cast<unsigned>(shape.threads));
    config.dynamicSmemBytes = static_cast<std::size_t>(shape.shared_bytes);
    config.stream = stream_;
    config.attrs = &early;
    config.numAttrs = prepared(kernel).awaits_predecessor && !shape.spread_evenly ? 1 : 0;
    void* argument = const_cast<std::byte*>(params.data());
    check(cudaLaunchKernelExC(&config, kernel, &argument), "launch a kernel");
  }

  void copy(const RowCopy& rows) override {
    const CurrentDevice current = enter();
    const auto size = [](std::int64_t value) { return static_cast<std::size_t>(value); };
    if (rows.source_pitch == rows.row_bytes && rows.target_pitch == rows.row_bytes) {
      check(cudaMemcpyAsync(rows.target, rows.source, size(rows.row_bytes * rows.rows),
                            cudaMemcpyDefault, stream_),
            "copy pixels");
      return;
    }
    check(cudaMemcpy2DAsync(rows.target, size(rows.target_pitch), rows.source,
                            size(rows.source_pitch), size(rows.row_bytes), size(rows.rows),
                            cudaMemcpyDefault, stream_),
          "copy pixels");
  }

  Block allocate_scratch(std::size_t bytes) override {
    const Housekeeping scope = enter_for_memory();
    return pool().allocate(bytes, stream_);
  }

  void release_scratch(Block block) noexcept override {
    const Housekeeping scope(device_);
    pool_->release(block, stream_);
  }

  void keep_scratch(std::size_t bytes) override {
    if (bytes <= kept_bytes_) return;
    const Housekeeping scope = enter_for_memory();
    kept_bytes_ = bytes;
    pool().keep(bytes_to_keep());
  }

  void keep_at_most(std::size_t bytes) override {
    most_kept_bytes_ = bytes;
    if (!pool_) return;
    const Housekeeping scope = enter_for_memory();
    pool_->keep(bytes_to_keep());
  }

  Block allocate_for_graph(std::size_t bytes, std::span<const std::byte> contents) override {
    const Housekeeping scope = enter_for_memory();
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    cudaGraph_t graph = nullptr;
    check(cudaStreamGetCaptureInfo(stream_, &status, nullptr, &graph), "use the stream");
    check(status == cudaStreamCaptureStatusActive ? cudaSuccess : cudaErrorStreamCaptureInvalidated,
          "use the stream");
    const Block block = allocate_aside(bytes, contents);
    give_to_graph(graph, device_, block);
    return block;
  }

  Block upload_table(std::span<const std::byte> bytes) override {
    const Housekeeping scope = enter_for_memory();
    return allocate_aside(bytes.size(), bytes);
  }

  void mark_stream() noexcept override {
    const CurrentDevice current(device_);
    marks_->mark(stream_);
  }

  void release_table(Block table) noexcept override {
    const Housekeeping scope(device_);
    if (marks_->await(release_stream_)) pool_->release(table, release_stream_);
  }

  std::uint64_t create_texture(const TextureShape& texture) override {
    const Housekeeping scope = enter_for_memory();
    create_private_streams();
    return textures_.create(texture);
  }

  void release_texture(std::uint64_t texture) noexcept override {
    const Housekeeping scope(device_);
    if (marks_->await(release_stream_)) textures_.retire(texture, release_stream_);
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    const Housekeeping scope = enter_for_memory();
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, bytes, cudaHostAllocDefault), "pin host memory");
    return static_cast<std::byte*>(memory);
  }

  void release_pinned(std::byte* memory) noexcept override {
    const Housekeeping scope(device_);
    cudaFreeHost(memory);
  }

  std::unique_ptr<Fence> create_fence() override {
    const CurrentDevice current = enter();
    return std::make_unique<CudaFence>(*this, device_);
  }

  void run_aside(const std::function<void()>& work) override {
    const Housekeeping scope = enter_for_memory();
    create_private_streams();
    const Stream borrowed = std::exchange(stream_, upload_stream_);
    try {
      work();
    } catch (...) {
      stream_ = borrowed;
      throw;
    }
    stream_ = borrowed;
  }

 private:
  struct Prepared {
    // The kernel calls await_earlier_kernels(), so programmatic dependent launch may start it
    // before the previous kernel has ended.
    bool awaits_predecessor;
  };

  Prepared prepared(const void* kernel) {
    if (const auto known = kernels_.find(kernel); known != kernels_.end()) return known->second;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel), "load a kernel");
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               limits_.shared_per_block),
          "reserve shared memory");
    return kernels_[kernel] = {.awaits_predecessor = attributes.ptxVersion >= 90};
  }

  [[nodiscard]] CurrentDevice enter() const {
    if (generation_ != detail::process_generation()) require_gpu(device_);
    return CurrentDevice(device_);
  }

  [[nodiscard]] Housekeeping enter_for_memory() const {
    if (generation_ != detail::process_generation()) require_gpu(device_);
    return Housekeeping(device_);
  }

  void create_private_streams() {
    for (cudaStream_t* stream : {&upload_stream_, &release_stream_}) {
      if (*stream != nullptr) continue;
      check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "create a stream");
    }
  }

  [[nodiscard]] std::size_t bytes_to_keep() const {
    return std::min(kAlwaysKeptBytes + kept_bytes_, most_kept_bytes_);
  }

  CudaPool& pool() {
    if (!pool_) {
      create_private_streams();
      pool_ = create_pool(device_);
      pool_->keep(bytes_to_keep());
    }
    release_from_ended_graphs();
    return *pool_;
  }

  void release_from_ended_graphs() noexcept {
    for (const Block block : take_from_ended_graphs(device_))
      pool_->release(block, release_stream_);
  }

  // A copy from pageable memory may wait for its stream, so it goes on a private one.
  Block allocate_aside(std::size_t bytes, std::span<const std::byte> contents) {
    CudaPool& memory = pool();
    const Block block = memory.allocate(bytes, upload_stream_);
    if (!contents.empty()) {
      check(cudaMemcpyAsync(block.data, contents.data(), contents.size(), cudaMemcpyDefault,
                            upload_stream_),
            "upload a table");
    }
    check(cudaStreamSynchronize(upload_stream_), "upload a table");
    return block;
  }

  int device_;
  Stream stream_;
  unsigned generation_ = detail::process_generation();
  Limits limits_;
  std::unique_ptr<CudaPool> pool_;
  std::size_t kept_bytes_ = 0;
  std::size_t most_kept_bytes_ = std::numeric_limits<std::size_t>::max();
  cudaStream_t upload_stream_ = nullptr;
  cudaStream_t release_stream_ = nullptr;
  std::unique_ptr<CudaMarks> marks_ = std::make_unique<CudaMarks>();
  CudaTextures textures_;
  std::map<const void*, Prepared> kernels_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(int device, Stream stream) {
  require_gpu(device);
  return std::make_unique<CudaQueue>(device, stream);
}

}  // namespace subtexel::gpu
