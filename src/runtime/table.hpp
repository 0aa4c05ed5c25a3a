#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "base/integers.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// A plan's arrays in one device allocation. Add them all, upload, and then ask for addresses.
class Table {
 public:
  template <class T>
  struct Slot {
    std::size_t offset = 0;
  };

  explicit Table(Queue& queue) : queue_(queue) {}
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() {
    if (device_ != nullptr && !immortal_) queue_.release_table(device_);
  }

  template <class T>
  Slot<T> add(const std::vector<T>& values) {
    const std::size_t offset = detail::round_up(staged_.size(), 128);
    const std::span<const std::byte> bytes = std::as_bytes(std::span(values));
    staged_.resize(offset);
    staged_.insert(staged_.end(), bytes.begin(), bytes.end());
    return {offset};
  }

  void upload() {
    device_ = static_cast<const std::byte*>(queue_.upload_table(staged_));
    bytes_ = staged_.size();
    staged_ = std::vector<std::byte>();
  }

  template <class T>
  const T* operator[](Slot<T> slot) const {
    return reinterpret_cast<const T*>(device_ + slot.offset);
  }

  [[nodiscard]] const std::byte* data() const { return device_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// Never frees the memory: a CUDA graph refers to it, and may outlive the context.
  void keep_forever() { immortal_ = true; }

 private:
  Queue& queue_;
  std::vector<std::byte> staged_;
  const std::byte* device_ = nullptr;
  std::size_t bytes_ = 0;
  bool immortal_ = false;
};

}  // namespace subtexel::gpu
