#pragma once

#include <functional>
#include <memory>

#include "harness/backend.hpp"
#include "harness/pixels.hpp"

namespace subtexel::harness {

/// How an image lies in memory. Lengths are in elements.
struct Placement {
  int offset = 0;  ///< past an aligned address
  int row_gap = 0;
  int pixel_gap = 0;
  bool planar = false;
  bool flipped_x = false;
  bool flipped_y = false;

  /// Mostly packed rows, since the fast kernels take those.
  static Placement any(std::mt19937& random);
  [[nodiscard]] std::string describe() const;
};

/// Memory of exact size on a back end. On the CPU, a page that faults comes right before it if
/// `offset` is 0, and otherwise right after it.
class Buffer {
 public:
  Buffer(Backend& backend, std::size_t bytes, std::size_t offset = 0);

  [[nodiscard]] std::uint8_t* data() const { return data_; }

 private:
  std::unique_ptr<void, std::function<void(void*)>> memory_;
  std::uint8_t* data_ = nullptr;
};

/// An image on a back end, with a known pattern in its gaps.
class Placed {
 public:
  Placed(Backend& backend, const Pixels& pixels, const Placement& placement = {});

  [[nodiscard]] const ImageView& view() const { return view_; }
  operator const ImageView&() const { return view_; }

  /// Throws if a gap was written to.
  [[nodiscard]] Pixels read() const;

 private:
  void transfer(void* target, const void* source) const;

  Backend& backend_;
  std::size_t bytes_;
  Buffer buffer_;
  ImageView view_;
};

}  // namespace subtexel::harness
