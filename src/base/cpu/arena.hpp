#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace subtexel::detail {

/// One CPU worker's scratch memory. The n-th request after reset() reuses the n-th buffer, so a
/// repeated task allocates nothing.
class Arena {
 public:
  /// Buffers that are taken during a Scope's lifetime become available again when it ends.
  class Scope {
   public:
    explicit Scope(Arena& arena) : arena_(arena), used_(arena.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { arena_.used_ = used_; }

   private:
    Arena& arena_;
    std::size_t used_;
  };

  void reset() { used_ = 0; }

  /// Frees all buffers if they hold more than `most_bytes`. None may be in use.
  void trim(std::size_t most_bytes) {
    if (bytes() > most_bytes) buffers_.clear();
  }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = 0;
    for (const Buffer& buffer : buffers_) total += buffer.bytes;
    return total;
  }

  /// The most bytes that the next take() can return without allocating.
  [[nodiscard]] std::size_t next_bytes() const {
    return used_ < buffers_.size() ? buffers_[used_].bytes : 0;
  }

  /// `count` elements, aligned to a cache line. They are zero, or what an earlier task left.
  template <class T>
  T* take(std::ptrdiff_t count) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (used_ == buffers_.size()) buffers_.emplace_back();
    Buffer& buffer = buffers_[used_++];
    if (buffer.bytes < bytes) {
      buffer = {};
      buffer.memory.reset(::operator new(bytes, kAlignment));
      buffer.bytes = bytes;
      std::memset(buffer.memory.get(), 0, bytes);
    }
    return static_cast<T*>(buffer.memory.get());
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Release {
    void operator()(void* memory) const { ::operator delete(memory, kAlignment); }
  };
  struct Buffer {
    std::unique_ptr<void, Release> memory;
    std::size_t bytes = 0;
  };

  std::vector<Buffer> buffers_;
  std::size_t used_ = 0;
};

}  // namespace subtexel::detail
