// gpu/queue.hpp for one emulated GPU.
#include "emulator/queue.hpp"

#include <atomic>
#include <cstring>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "emulator/allocations.hpp"
#include "emulator/block.hpp"
#include "emulator/streams.hpp"

namespace subtexel::gpu {
namespace {

thread_local Limits next_limits = emulator::kSmallGpu;

void copy_rows(const RowCopy& rows) {
  for (std::int64_t y = 0; y < rows.rows; ++y) {
    std::memcpy(static_cast<std::byte*>(rows.target) + y * rows.target_pitch,
                static_cast<const std::byte*>(rows.source) + y * rows.source_pitch,
                static_cast<std::size_t>(rows.row_bytes));
  }
}

Block allocate_with(std::size_t bytes, std::span<const std::byte> contents) {
  auto* memory = static_cast<std::byte*>(emulator::allocate(bytes));
  std::ranges::copy(contents, memory);
  return {memory, bytes};
}

class EmulatedFence final : public Fence {
 public:
  explicit EmulatedFence(const Queue& queue) : queue_(queue) {}

  void place() override {
    stream_ = queue_.stream();
    passed_ = std::make_shared<std::atomic<bool>>(false);
    emulator::enqueue(stream_, [passed = passed_] { *passed = true; });
  }
  bool is_passed() override { return *passed_; }
  void wait() noexcept override {
    if (!is_passed()) emulator::drain(stream_, [this] { return is_passed(); });
  }

 private:
  const Queue& queue_;
  Stream stream_ = nullptr;
  std::shared_ptr<std::atomic<bool>> passed_;
};

class EmulatedQueue final : public Queue {
 public:
  explicit EmulatedQueue(Stream stream) : stream_(stream) {}
  ~EmulatedQueue() override { emulator::destroy_stream(aside_); }

  [[nodiscard]] const Limits& limits() const override { return limits_; }
  [[nodiscard]] Stream stream() const override { return stream_; }
  void set_stream(Stream stream) override { stream_ = stream; }
  void synchronize() override { emulator::drain(stream_); }

  std::optional<Capture> capture() override {
    const emulator::Graph* graph = emulator::graph_in_capture(stream_);
    return graph != nullptr ? std::optional(Capture{graph->id, stream_}) : std::nullopt;
  }

  void launch(const void* kernel, const LaunchShape& shape,
              std::span<const std::byte> params) override {
    constexpr std::size_t kMostParameterBytes = 4096;
    if (shape.shared_bytes > limits_.shared_per_block)
      throw emulator::Fault("a launch asks for more shared memory than a block has");
    if (params.size() > kMostParameterBytes)
      throw emulator::Fault("a launch has more than 4 KiB of parameters");
    emulator::enqueue(stream_, [=, copy = std::vector(params.begin(), params.end())] {
      emulator::run_grid(reinterpret_cast<void (*)(const void*)>(const_cast<void*>(kernel)), shape,
                         copy.data());
    });
  }

  // As in CUDA, pageable memory is read at once, except by a graph, and is written before this
  // returns.
  void copy(const RowCopy& rows) override {
    const bool is_pageable = !emulator::is_allocated(rows.source, 1) && !is_pinned(rows.source);
    if (is_pageable && !capture()) {
      std::vector<std::byte> taken(static_cast<std::size_t>(rows.row_bytes * rows.rows));
      copy_rows({taken.data(), rows.row_bytes, rows.source, rows.source_pitch, rows.row_bytes,
                 rows.rows});
      return emulator::enqueue(stream_, [rows, taken = std::move(taken)] {
        copy_rows({rows.target, rows.target_pitch, taken.data(), rows.row_bytes, rows.row_bytes,
                   rows.rows});
      });
    }
    emulator::enqueue(stream_, [rows] { copy_rows(rows); });
    if (!emulator::is_allocated(rows.target, 1) && !is_pinned(rows.target)) synchronize();
  }

  Block allocate_scratch(std::size_t bytes) override {
    if (capture()) throw emulator::Fault("a graph would get a node that allocates");
    return allocate_with(bytes, {});
  }
  void release_scratch(Block block) noexcept override {
    emulator::enqueue(stream_, [block] { emulator::release(block.data); });
  }
  void keep_scratch(std::size_t /*bytes*/) override {}
  void keep_at_most(std::size_t /*bytes*/) override {}

  Block allocate_for_graph(std::size_t bytes, std::span<const std::byte> contents) override {
    const Block block = allocate_with(bytes, contents);
    emulator::graph_in_capture(stream_)->memory.emplace_back(block.data, emulator::release);
    return block;
  }

  Block upload_table(std::span<const std::byte> bytes) override {
    return allocate_with(bytes.size(), bytes);
  }

  // A mark is work that does nothing but hold what is released while it is queued. One that is
  // captured would not guard the graph's launches, so it is dropped.
  void mark_stream() noexcept override {
    if (capture()) return;
    const auto mark = std::make_shared<Mark>();
    marks_[stream_] = mark;
    emulator::enqueue(stream_, [mark] {});
  }
  void release_table(Block table) noexcept override {
    release_after_marks({table.data, emulator::release});
  }

  std::uint64_t create_texture(const TextureShape& texture) override {
    return reinterpret_cast<std::uint64_t>(
        allocate_with(sizeof texture, std::as_bytes(std::span(&texture, 1))).data);
  }
  void release_texture(std::uint64_t texture) noexcept override {
    release_after_marks({reinterpret_cast<void*>(texture), emulator::release});
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    std::vector<std::byte> memory(bytes);
    std::byte* first = memory.data();
    pinned_.emplace(first, std::move(memory));
    return first;
  }
  void release_pinned(std::byte* memory) noexcept override { pinned_.erase(memory); }
  std::unique_ptr<Fence> create_fence() override { return std::make_unique<EmulatedFence>(*this); }

  void run_aside(const std::function<void()>& work) override {
    const Stream borrowed = std::exchange(stream_, aside_);
    work();
    stream_ = borrowed;
  }

 private:
  using Mark = std::vector<std::shared_ptr<void>>;

  void release_after_marks(const std::shared_ptr<void>& memory) {
    for (const auto& [stream, mark] : marks_) {
      if (const std::shared_ptr<Mark> queued = mark.lock()) queued->push_back(memory);
    }
  }

  [[nodiscard]] bool is_pinned(const void* pointer) const {
    return std::ranges::any_of(pinned_, [pointer](const auto& entry) {
      return pointer >= entry.first && pointer < entry.first + entry.second.size();
    });
  }

  Limits limits_ = next_limits;
  Stream stream_;
  Stream aside_ = emulator::create_stream();
  std::map<Stream, std::weak_ptr<Mark>> marks_;
  std::map<std::byte*, std::vector<std::byte>> pinned_;
};

}  // namespace

bool built_with_cuda() { return true; }
std::vector<GpuInfo> list_gpus() { return {{.name = "emulator"}}; }

std::unique_ptr<Queue> open_queue(int device, Stream stream) {
  if (device != 0) detail::fail(ErrorCode::device, "there is no GPU {}; give 0", device);
  return std::make_unique<EmulatedQueue>(stream);
}

std::optional<Device> locate(const void* pointer) {
  return emulator::is_allocated(pointer, 1) ? Device::cuda(0) : Device::cpu();
}

void* allocate(int /*device*/, std::size_t bytes) { return emulator::allocate(bytes); }

// Like cudaFree(), this waits for the device.
void release(int /*device*/, void* memory) noexcept {
  emulator::drain_device();
  emulator::release(memory);
}

void* allocate_on_host(int /*device*/, std::size_t bytes) { return ::operator new(bytes); }

void release_on_host(int /*device*/, void* memory) noexcept {
  emulator::drain_device();
  ::operator delete(memory);
}

}  // namespace subtexel::gpu

void subtexel::emulator::set_limits(const gpu::Limits& limits) { gpu::next_limits = limits; }
