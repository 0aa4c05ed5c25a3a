#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/integers.hpp"

namespace subtexel::detail {

/// Where an array lies among PackedArrays.
template <class T>
struct Slot {
  std::size_t offset = 0;
};

/// Arrays that go to the GPU in one piece. Add them all, upload, and then ask for their addresses.
class PackedArrays {
 public:
  PackedArrays(const PackedArrays&) = delete;
  PackedArrays& operator=(const PackedArrays&) = delete;

  template <class T>
  Slot<T> add(std::span<const T> values) {
    const std::size_t offset = round_up(staged_.size(), 128);
    const std::span<const std::byte> bytes = std::as_bytes(values);
    staged_.resize(offset);
    staged_.insert(staged_.end(), bytes.begin(), bytes.end());
    return {offset};
  }

  template <class T>
  Slot<T> add(const std::vector<T>& values) {
    return add(std::span<const T>(values));
  }

  template <class T>
  const T* operator[](Slot<T> slot) const {
    return reinterpret_cast<const T*>(on_device_ + slot.offset);
  }

  [[nodiscard]] const std::byte* data() const { return on_device_; }

 protected:
  PackedArrays() = default;
  ~PackedArrays() = default;

  std::vector<std::byte> staged_;
  const std::byte* on_device_ = nullptr;
};

}  // namespace subtexel::detail
