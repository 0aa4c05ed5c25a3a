#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>

#include "subtexel/view.hpp"

struct CUstream_st;

namespace subtexel {

/// The same type as cudaStream_t. Null is CUDA's legacy default stream.
using Stream = CUstream_st*;

namespace detail {
class ContextState;
}

/// Your own source of a context's working memory, such as a framework's caching allocator. Both
/// functions are called on the thread that uses the context, and only during its calls.
///
/// On a GPU they work in stream order, as cudaMallocAsync() and cudaFreeAsync() do: the work that
/// is already queued on `stream` may still use memory that is released. `stream` is the context's,
/// or for rare work one of the library's own. On the CPU it is null.
struct Allocator {
  /// Returns `bytes` bytes on the context's device, aligned to 256, or null if it has too little.
  std::function<void*(std::size_t bytes, Stream stream)> allocate;
  /// Takes a block back, with the size that was asked for. It must not throw.
  std::function<void(void* memory, std::size_t bytes, Stream stream)> release;
};

/// Where operations run, and what they keep between calls: threads, scratch memory and plans.
///
/// A context serves one thread at a time; contexts are independent of each other. Keep one for as
/// long as you can, since a repeated geometry is planned only once.
class Context {
 public:
  /// Runs on `threads` threads, the caller's included. 0 means one for each available core, within
  /// the process's CPU quota and $OMP_NUM_THREADS, and only one in a forked child.
  static Context cpu(int threads = 0);
  /// Queues work on `stream`, which it borrows. Throws Error if there is no such GPU.
  static Context cuda(int device = 0, Stream stream = nullptr);

  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  [[nodiscard]] Device device() const;
  /// The CPU threads that a call may use, the caller's included.
  [[nodiscard]] int threads() const;
  /// Changes that number, which is as in cpu(). A CUDA context starts with 0, and uses its threads
  /// only for files.
  void set_threads(int threads);
  /// Queues later work on another stream of the same GPU, and keeps the plans.
  void set_stream(Stream stream);
  /// Waits for the stream. Work on the CPU is finished when its call returns.
  void synchronize();
  /// Waits for the stream, and frees the plans and scratch memory that the context keeps. What a
  /// CUDA graph uses stays.
  void release_memory();

  /// Takes working memory from `allocator` from now on, or from the context's own pool if it is
  /// empty. Working memory is what a call needs until it is done: temporary images, a stereo
  /// matcher's costs, a JPEG's coefficients. It does not include plans, the rows that each CPU
  /// thread buffers, the host's image decoders, an Image's pixels, or what a captured CUDA graph
  /// owns.
  void set_allocator(Allocator allocator);
  /// Limits the working memory that a call may hold at once, and that the context keeps between
  /// calls. Batches are split to fit where they can be. A call that still needs more throws Error
  /// with ErrorCode::out_of_memory. std::nullopt lifts the limit.
  void set_memory_budget(std::optional<std::size_t> bytes);

 private:
  friend class detail::ContextState;
  explicit Context(std::unique_ptr<detail::ContextState> state);

  std::unique_ptr<detail::ContextState> state_;
};

}  // namespace subtexel
