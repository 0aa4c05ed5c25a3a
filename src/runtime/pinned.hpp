// Page-locked host memory, which the GPU copies from and to at full speed while the host goes on.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "gpu/queue.hpp"

namespace subtexel::detail {

class ContextState;

/// Pinning takes milliseconds, so a context keeps a few blocks that its calls are done with.
class PinnedBlocks {
 public:
  struct Block {
    std::span<std::byte> memory;
    std::unique_ptr<gpu::Fence> fence;
  };

  explicit PinnedBlocks(gpu::Queue& queue) : queue_(queue) {}
  PinnedBlocks(const PinnedBlocks&) = delete;
  PinnedBlocks& operator=(const PinnedBlocks&) = delete;
  ~PinnedBlocks();

  [[nodiscard]] Block take(std::size_t bytes);
  void give_back(Block block) noexcept;

 private:
  static constexpr std::size_t kMostIdle = 4;
  static constexpr std::size_t kLeastBytes = std::size_t{1} << 20;
  static constexpr std::size_t kMostKeptBytes = std::size_t{64} << 20;

  gpu::Queue& queue_;
  std::vector<Block> idle_;  // the smallest first
};

/// One call's pinned bytes. It waits for its copies before it ends.
class Pinned {
 public:
  /// Host bytes, and where they belong in this memory.
  struct Piece {
    std::span<const std::byte> bytes;
    std::size_t offset;
  };

  Pinned(ContextState& state, std::size_t bytes);
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned();

  [[nodiscard]] std::byte* data() const { return block_.memory.data(); }

  /// Gathers the pieces, whose offsets rise, on the context's threads. They reach the same offsets
  /// from `target` in stream order, and the first are on their way while the rest are gathered.
  void upload(std::span<const Piece> pieces, std::byte* target);

  /// Queues a copy from the GPU to `offset`.
  void download(const void* source, std::size_t bytes, std::size_t offset = 0);

  /// Waits for the copies.
  void wait() noexcept;

 private:
  void copy(void* target, const void* source, std::size_t bytes);

  ContextState& state_;
  PinnedBlocks::Block block_;
  bool is_in_use_ = false;
};

}  // namespace subtexel::detail
