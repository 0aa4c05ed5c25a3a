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
#include <vector>

#include "subtexel/context.hpp"
#include "subtexel/info.hpp"

namespace subtexel::gpu {

/// What planners need to know of a GPU.
struct Limits {
  int multiprocessors = 0;
  int shared_per_block = 0;  ///< bytes
  int shared_per_multiprocessor = 0;

  /// How many blocks fit on a multiprocessor, if its registers hold `most`.
  [[nodiscard]] int resident_blocks(int shared_bytes, int most) const {
    constexpr int kReservedPerBlock = 1024;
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
};

/// One GPU and a borrowed stream. Any GPU may be current when its functions are called.
class Queue {
 public:
  virtual ~Queue() = default;

  [[nodiscard]] virtual const Limits& limits() const = 0;
  virtual void set_stream(Stream stream) = 0;
  virtual void synchronize() = 0;
  /// Whether the stream is being captured into a CUDA graph.
  [[nodiscard]] virtual bool capturing() = 0;

  /// `kernel` is an entry point from launch.hpp, and `params` its one argument.
  virtual void launch(const void* kernel, const LaunchShape& shape, const void* params) = 0;
  virtual void copy(const RowCopy& rows) = 0;

  /// Memory for the stream's own use, allocated and released in its order.
  virtual void* allocate_scratch(std::size_t bytes) = 0;
  virtual void release_scratch(void* memory) noexcept = 0;
  /// After an allocation: once it is released, the queue keeps that much for reuse.
  virtual void keep_scratch(std::size_t bytes) = 0;

  /// Read-only data that any stream may use from now on. Does not wait for the stream.
  virtual const void* upload_table(std::span<const std::byte> bytes) = 0;
  /// Notes that the work queued so far reads tables.
  virtual void mark_tables_used() = 0;
  /// Frees a table once every stream has passed its last mark. A table that is never released
  /// stays valid after the queue is gone.
  virtual void release_table(const void* table) noexcept = 0;

  /// A texture object, which is marked and released as a table is.
  virtual std::uint64_t create_texture(const TextureShape& texture) = 0;
  virtual void release_texture(std::uint64_t texture) noexcept = 0;

  /// Calls `work` with a private stream in place of the borrowed one, for which it does not wait.
  virtual void run_aside(const std::function<void()>& work) = 0;
};

bool built_with_cuda();

/// Empty where there is no GPU or no driver.
std::vector<GpuInfo> list_gpus();

/// Throws Error where there is no such GPU.
std::unique_ptr<Queue> open_queue(int device, Stream stream);

/// Who owns the memory at `pointer`; empty for managed memory, which every device can use. Never
/// starts CUDA: until a queue has been opened, all memory counts as the host's.
std::optional<Device> locate(const void* pointer);

void* allocate(int device, std::size_t bytes);
void release(int device, void* memory) noexcept;

}  // namespace subtexel::gpu
