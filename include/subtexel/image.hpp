#pragma once

#include <memory>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// Owns interleaved pixels on a context's device, and may outlive the context. The pixels start
/// undefined. Rows are packed on the host and pitched to 128 bytes on a GPU.
class Image {
 public:
  /// On the host.
  Image(Type type, Shape shape);
  Image(const Context& context, Type type, Shape shape);

  [[nodiscard]] const ImageView& view() const { return view_; }
  operator const ImageView&() const { return view_; }

 private:
  Image(Device device, Type type, Shape shape);

  struct Release {
    Device device;
    void operator()(void* memory) const noexcept;
  };

  std::unique_ptr<void, Release> memory_;
  ImageView view_;
};

}  // namespace subtexel
