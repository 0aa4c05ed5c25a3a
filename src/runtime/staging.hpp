#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "gpu/queue.hpp"

namespace subtexel::detail {

/// A ring of pinned host memory, through which bytes reach the GPU in stream order while the host
/// goes on. A fence behind each copy tells when its part of the ring can be written again.
class Staging {
 public:
  static constexpr std::size_t kRingBytes = std::size_t{4} << 20;

  explicit Staging(gpu::Queue& queue) : queue_(queue) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  /// Waits for the copies that are still queued.
  ~Staging();

  /// Whether upload() has room for this many bytes, beside the copies that are still queued.
  [[nodiscard]] bool has_room(std::size_t bytes);

  /// Queues a copy to the GPU, after has_room(). `bytes` is not read after the call returns.
  void upload(std::span<const std::byte> bytes, std::byte* target);

 private:
  struct Copy {
    std::size_t begin;  // in the ring
    std::size_t end;
    std::unique_ptr<gpu::Fence> fence;
  };

  [[nodiscard]] std::optional<std::size_t> place_for(std::size_t bytes) const;

  gpu::Queue& queue_;
  std::byte* ring_ = nullptr;
  std::deque<Copy> queued_;  // oldest first
  std::vector<std::unique_ptr<gpu::Fence>> spare_fences_;
};

}  // namespace subtexel::detail
