#pragma once

#include <memory>
#include <optional>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// Owns interleaved pixels on a context's device, and may outlive the context. The pixels start
/// undefined. Rows are packed on the host and pitched to 128 bytes on a GPU.
class Image {
 public:
  /// An empty image, which has no pixels and sides of 0. One that was moved from is empty too.
  Image() = default;
  /// On the host.
  Image(Type type, Shape shape);
  Image(const Context& context, Type type, Shape shape);

  /// On the host, for use with `context`. If that is a CUDA context, the memory is pinned
  /// (page-locked), so that the GPU can copy it at the full speed of the bus.
  static Image pinned(const Context& context, Type type, Shape shape);

  [[nodiscard]] bool empty() const { return memory_ == nullptr; }
  [[nodiscard]] Shape shape() const { return empty() ? Shape{0, 0, 0} : view().shape(); }
  [[nodiscard]] int width() const { return shape().width; }
  [[nodiscard]] int height() const { return shape().height; }
  [[nodiscard]] int channels() const { return shape().channels; }

  /// Throws Error if the image is empty.
  [[nodiscard]] const ImageView& view() const;
  operator const ImageView&() const { return view(); }

 private:
  struct Release {
    void (*release)(int gpu, void* memory) noexcept;
    int gpu;
    void operator()(void* memory) const noexcept { release(gpu, memory); }
  };

  Image(Device user, bool is_pinned, Type type, Shape shape);

  std::unique_ptr<void, Release> memory_;
  std::optional<ImageView> view_;
};

}  // namespace subtexel
