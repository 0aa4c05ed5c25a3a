// All that the library asks of a GPU from the host. One implementation is linked: the CUDA
// runtime's, a refusal for builds without nvcc, or the tests' emulator.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <typeinfo>
#include <vector>

#include "base/locate.hpp"
#include "subtexel/context.hpp"
#include "subtexel/info.hpp"

namespace subtexel::gpu {

/// What planners need to know of a GPU.
struct Limits {
  int multiprocessors = 0;
  int shared_per_block = 0;  ///< bytes
  int shared_per_multiprocessor = 0;
  int compute_capability = 90;

  static constexpr int kReservedPerBlock = 1024;

  /// The most that a block may use, for this many to fit on a multiprocessor.
  [[nodiscard]] int shared_for_each_of(int blocks) const {
    return std::min(shared_per_multiprocessor / blocks - kReservedPerBlock, shared_per_block);
  }

  /// How many blocks fit on a multiprocessor, if its registers hold `most`.
  [[nodiscard]] int resident_blocks(int shared_bytes, int most) const {
    return std::clamp(shared_per_multiprocessor / (shared_bytes + kReservedPerBlock), 1, most);
  }
};

/// A one-dimensional grid.
struct LaunchShape {
  std::int64_t blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  /// For few, long blocks. An early start would crowd them onto the multiprocessors that the kernel
  /// before leaves first.
  bool spread_evenly = false;
};

/// Equal rows to copy between the host and the GPU.
struct RowCopy {
  void* target;
  std::int64_t target_pitch;
  const void* source;
  std::int64_t source_pitch;
  std::int64_t row_bytes;
  std::int64_t rows;
};

/// Packed rows in the GPU's memory, of 1, 2 or 4 channels, to filter linearly with clamped edges.
/// Integers are read as 0..1.
struct TextureShape {
  static constexpr int kAlignment = 512;
  static constexpr int kPitchAlignment = 32;
  static constexpr std::int64_t kMaxPitch = (1 << 21) - kPitchAlignment;
  /// Float32 holds every 1/256 of a pixel up to here.
  static constexpr int kMaxSide = 1 << 15;

  const void* data;
  Type type;
  Shape shape;
  std::int64_t pitch;

  bool operator==(const TextureShape&) const = default;
};

/// A point in a stream's work, for which the host can ask or wait.
class Fence {
 public:
  virtual ~Fence() = default;

  /// Moves the fence behind the work that its queue's stream has so far.
  virtual void place() = 0;
  [[nodiscard]] virtual bool is_passed() = 0;
  virtual void wait() noexcept = 0;
};

/// Device memory from a Queue, which takes it back with its size.
struct Block {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

/// One stream's part in one capture of a CUDA graph. Work with equal values runs in order.
struct Capture {
  std::uint64_t graph;
  Stream stream;

  bool operator==(const Capture&) const = default;
};

/// One GPU and a borrowed stream. Any GPU may be current when its functions are called. In a forked
/// child they throw Error, and the queue must not be destroyed.
///
/// Engines only launch and copy. Memory and its lifetime are the business of src/runtime.
class Queue {
 public:
  virtual ~Queue() = default;

  [[nodiscard]] virtual const Limits& limits() const = 0;
  [[nodiscard]] virtual Stream stream() const = 0;
  virtual void set_stream(Stream stream) = 0;
  virtual void synchronize() = 0;
  /// Empty unless the stream is being captured into a CUDA graph.
  [[nodiscard]] virtual std::optional<Capture> capture() = 0;

  /// `kernel` is an entry point from launch.hpp, and `params` its one argument.
  virtual void launch(const void* kernel, const LaunchShape& shape,
                      std::span<const std::byte> params) = 0;
  virtual void copy(const RowCopy& rows) = 0;

  /// Memory for the stream's own use, allocated and released in its order. Not during a capture.
  virtual Block allocate_scratch(std::size_t bytes) = 0;
  virtual void release_scratch(Block block) noexcept = 0;
  /// Lets the queue keep this much released memory for reuse, besides its usual 256 MiB.
  virtual void keep_scratch(std::size_t bytes) = 0;
  /// Sets a limit on the released memory that the queue keeps, whatever keep_scratch() allows.
  virtual void keep_at_most(std::size_t bytes) = 0;

  /// During a capture: memory that lasts as long as the graph and its instances, and that starts
  /// with `contents`. The graph gets no node for it.
  virtual Block allocate_for_graph(std::size_t bytes, std::span<const std::byte> contents) = 0;

  /// Read-only data that any stream may use from now on. Does not wait for the stream.
  virtual Block upload_table(std::span<const std::byte> bytes) = 0;
  /// Notes that the work queued so far reads tables.
  virtual void mark_stream() noexcept = 0;
  /// Frees a table once every stream has passed its last mark. A table that is never released
  /// stays valid after the queue is gone.
  virtual void release_table(Block table) noexcept = 0;

  /// A texture object, which is marked and released as a table is.
  virtual std::uint64_t create_texture(const TextureShape& texture) = 0;
  virtual void release_texture(std::uint64_t texture) noexcept = 0;

  /// Page-locked host memory, from which copy() reads in stream order and without waiting.
  virtual std::byte* allocate_pinned(std::size_t bytes) = 0;
  virtual void release_pinned(std::byte* memory) noexcept = 0;
  virtual std::unique_ptr<Fence> create_fence() = 0;

  /// Calls `work` with a private stream in place of the borrowed one, for which it does not wait.
  virtual void run_aside(const std::function<void()>& work) = 0;

  /// If this is set, it is told the type of each kernel that is launched.
  std::function<void(const std::type_info&)> on_launch;
};

bool built_with_cuda();

/// Empty where there is no GPU or no driver.
std::vector<GpuInfo> list_gpus();

/// Throws Error where there is no such GPU.
std::unique_ptr<Queue> open_queue(int device, Stream stream);

/// The GPU memory of an Image. Releasing it waits for all of that GPU's work.
void* allocate(int device, std::size_t bytes);
void release(int device, void* memory) noexcept;

/// The same for an Image in pinned host memory.
void* allocate_on_host(int device, std::size_t bytes);
void release_on_host(int device, void* memory) noexcept;

}  // namespace subtexel::gpu
