#pragma once

#include <memory>

#include "subtexel/view.hpp"

struct CUstream_st;

namespace subtexel {

/// The same type as cudaStream_t. Null is CUDA's legacy default stream.
using Stream = CUstream_st*;

namespace detail {
class ContextState;
}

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

 private:
  friend class detail::ContextState;
  explicit Context(std::unique_ptr<detail::ContextState> state);

  std::unique_ptr<detail::ContextState> state_;
};

}  // namespace subtexel
