#pragma once

#include "base/plane.hpp"

namespace subtexel::detail {

/// Places arrays one after another in a Workspace. A first round from address 0 gives their total
/// size.
class Placer {
 public:
  static constexpr int kAlignment = 64;

  explicit Placer(void* memory = nullptr) : first_(reinterpret_cast<std::intptr_t>(memory)) {}

  template <class T>
  T* array(std::int64_t count) {
    return take<T>(count, 0);
  }

  /// Rows start at multiples of kAlignment, and have at least that many spare bytes at their end.
  template <class T>
  Plane<T> plane(Rect area) {
    constexpr int kLine = kAlignment / sizeof(T);
    const std::int64_t pitch = round_up(area.right - area.left, kLine) + kLine;
    return {take<T>(pitch * (area.bottom - area.top), -area.top * pitch - area.left), pitch};
  }

  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  template <class T>
  T* take(std::int64_t count, std::int64_t origin) {
    constexpr std::int64_t kSize = sizeof(T);
    const std::intptr_t address = first_ + bytes_ + origin * kSize;
    bytes_ += round_up(count * kSize, kAlignment);
    return reinterpret_cast<T*>(address);
  }

  std::intptr_t first_;
  std::int64_t bytes_ = 0;
};

}  // namespace subtexel::detail
