// Launches and stream-ordered memory, through the CUDA runtime.
#include <algorithm>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include "base/fork.hpp"
#include "gpu/cuda_calls.hpp"
#include "gpu/cuda_textures.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {
namespace {

/// Lets this thread allocate and wait on private streams while another captures a graph.
class RelaxedCapture {
 public:
  RelaxedCapture() noexcept { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class CudaQueue final : public Queue {
 public:
  CudaQueue(int device, Stream stream) : device_(device), stream_(stream) {
    limits_.multiprocessors = attribute(cudaDevAttrMultiProcessorCount);
    limits_.shared_per_block = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    limits_.shared_per_multiprocessor = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  }

  ~CudaQueue() override {
    if (generation_ != detail::process_generation()) return;
    const CurrentDevice current(device_);
    const RelaxedCapture relaxed;
    textures_.destroy_retired(true);
    // CUDA defers each of these until the work and the allocations that depend on it are gone.
    for (const Mark& mark : marks_) cudaEventDestroy(mark.event);
    if (default_mark_ != nullptr) cudaEventDestroy(default_mark_);
    if (upload_stream_ != nullptr) cudaStreamDestroy(upload_stream_);
    if (release_stream_ != nullptr) cudaStreamDestroy(release_stream_);
    if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
  }

  [[nodiscard]] const Limits& limits() const override { return limits_; }
  void set_stream(Stream stream) override { stream_ = stream; }

  void synchronize() override {
    const CurrentDevice current = enter();
    check(cudaStreamSynchronize(stream_), "finish the stream's work");
  }

  bool capturing() override {
    const CurrentDevice current = enter();
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream_, &status), "use the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  void launch(const void* kernel, const LaunchShape& shape, const void* params) override {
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
    void* argument = const_cast<void*>(params);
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

  void* allocate_scratch(std::size_t bytes) override {
    const CurrentDevice current = enter();
    const RelaxedCapture relaxed;
    return allocate_on(stream_, bytes);
  }

  void release_scratch(void* memory) noexcept override {
    const CurrentDevice current(device_);
    const RelaxedCapture relaxed;
    cudaFreeAsync(memory, stream_);
  }

  void keep_scratch(std::size_t bytes) override {
    // Enough for the plan cache and one staged 8K frame.
    constexpr std::uint64_t kAlwaysKept = std::uint64_t{256} << 20;
    std::uint64_t kept = kAlwaysKept + bytes;
    if (kept <= kept_bytes_) return;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &kept),
          "configure a memory pool");
    kept_bytes_ = kept;
  }

  // A copy from pageable memory may wait for its stream, so tables travel on a private one.
  const void* upload_table(std::span<const std::byte> bytes) override {
    const CurrentDevice current = enter();
    const RelaxedCapture relaxed;
    create_private_streams();
    void* table = allocate_on(upload_stream_, bytes.size());
    check(cudaMemcpyAsync(table, bytes.data(), bytes.size(), cudaMemcpyDefault, upload_stream_),
          "upload a table");
    check(cudaStreamSynchronize(upload_stream_), "upload a table");
    return table;
  }

  // A borrowed stream may be destroyed before a table is evicted, so it gets an event now. The
  // default stream lasts, and its event can wait, which makes a small call quicker.
  void mark_tables_used() override {
    const CurrentDevice current = enter();
    if (stream_ == nullptr) {
      if (default_mark_ == nullptr) default_mark_ = new_event();
      default_mark_is_due_ = true;
      return;
    }
    unsigned long long stream_id = 0;
    check(cudaStreamGetId(stream_, &stream_id), "use the stream");
    auto mark = std::ranges::find(marks_, stream_id, &Mark::stream_id);
    if (mark == marks_.end()) mark = vacant_mark();
    mark->stream_id = stream_id;
    check(cudaEventRecord(mark->event, stream_), "record an event");
  }

  void release_table(const void* table) noexcept override {
    if (generation_ != detail::process_generation()) return;
    const CurrentDevice current(device_);
    const RelaxedCapture relaxed;
    if (await_marks()) cudaFreeAsync(const_cast<void*>(table), release_stream_);
  }

  std::uint64_t create_texture(const TextureShape& texture) override {
    const CurrentDevice current = enter();
    const RelaxedCapture relaxed;
    create_private_streams();
    return textures_.create(texture);
  }

  void release_texture(std::uint64_t texture) noexcept override {
    if (generation_ != detail::process_generation()) return;
    const CurrentDevice current(device_);
    const RelaxedCapture relaxed;
    if (await_marks()) textures_.retire(texture, release_stream_);
  }

  void run_aside(const std::function<void()>& work) override {
    const CurrentDevice current = enter();
    const RelaxedCapture relaxed;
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
  struct Mark {
    unsigned long long stream_id;
    cudaEvent_t event;
  };

  struct Prepared {
    bool awaits_predecessor;  // so it may be placed early: see await_earlier_kernels()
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

  [[nodiscard]] int attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device_), "describe the GPU");
    return value;
  }

  void create_private_streams() {
    for (cudaStream_t* stream : {&upload_stream_, &release_stream_}) {
      if (*stream != nullptr) continue;
      check(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking), "create a stream");
    }
  }

  std::vector<Mark>::iterator vacant_mark() {
    const RelaxedCapture relaxed;
    const auto passed = std::ranges::find_if(
        marks_, [](const Mark& mark) { return cudaEventQuery(mark.event) == cudaSuccess; });
    if (passed != marks_.end()) return passed;
    return marks_.insert(marks_.end(), {0, new_event()});
  }

  static cudaEvent_t new_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    return event;
  }

  // Puts the release stream behind every mark. False while a capture forbids any use of the default
  // stream; what was to be released is then kept, as a captured table is.
  bool await_marks() noexcept {
    if (default_mark_is_due_) {
      cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
      if (cudaStreamIsCapturing(nullptr, &status) != cudaSuccess) {
        cudaGetLastError();
        return false;
      }
      cudaEventRecord(default_mark_, nullptr);
      cudaStreamWaitEvent(release_stream_, default_mark_);
      default_mark_is_due_ = false;
    }
    for (const Mark& mark : marks_) cudaStreamWaitEvent(release_stream_, mark.event);
    return true;
  }

  void* allocate_on(cudaStream_t stream, std::size_t bytes) {
    if (pool_ == nullptr) create_pool();
    void* memory = nullptr;
    check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream), "allocate working memory");
    return memory;
  }

  void create_pool() {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device_};
    check(cudaMemPoolCreate(&pool_, &properties), "create a memory pool");
    keep_scratch(0);
    // Reusing memory whose release is still queued would make an upload wait for the caller's work.
    int allowed = 0;
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &allowed),
          "configure a memory pool");
  }

  int device_;
  Stream stream_;
  unsigned generation_ = detail::process_generation();
  Limits limits_;
  cudaMemPool_t pool_ = nullptr;
  std::uint64_t kept_bytes_ = 0;
  cudaStream_t upload_stream_ = nullptr;
  cudaStream_t release_stream_ = nullptr;
  std::vector<Mark> marks_;
  cudaEvent_t default_mark_ = nullptr;
  bool default_mark_is_due_ = false;
  CudaTextures textures_;
  std::map<const void*, Prepared> kernels_;
};

}  // namespace

std::unique_ptr<Queue> open_queue(int device, Stream stream) {
  require_gpu(device);
  return std::make_unique<CudaQueue>(device, stream);
}

}  // namespace subtexel::gpu
