#include "subtexel/image.hpp"

#include <new>

#include "base/checks.hpp"
#include "base/fail.hpp"
#include "base/integers.hpp"
#include "gpu/queue.hpp"

namespace subtexel {
namespace {

constexpr int kGpuPitchAlignment = 128;
constexpr std::align_val_t kHostAlignment{64};

std::int64_t pitch_for(Device device, Type type, Shape shape) {
  const std::int64_t packed = std::int64_t{shape.width} * shape.channels * size_of(type);
  return device.is_cuda() ? detail::round_up(packed, kGpuPitchAlignment) : packed;
}

void release_on_host(int /*gpu*/, void* memory) noexcept {
  ::operator delete(memory, kHostAlignment);
}

}  // namespace

Image::Image(Type type, Shape shape) : Image(Device::cpu(), false, type, shape) {}

Image::Image(const Context& context, Type type, Shape shape)
    : Image(context.device(), false, type, shape) {}

Image Image::pinned(const Context& context, Type type, Shape shape) {
  return {context.device(), true, type, shape};
}

// `user` is the device that works on the pixels. They lie there too, unless they are pinned.
Image::Image(Device user, bool is_pinned, Type type, Shape shape) {
  detail::check_shape(shape);
  const Device device = is_pinned ? Device::cpu() : user;
  const std::int64_t pitch = pitch_for(device, type, shape);
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(pitch, shape.height, &bytes)) throw std::bad_alloc();
  const int gpu = user.index();
  if (!user.is_cuda()) {
    memory_ = {::operator new(bytes, kHostAlignment), {release_on_host, gpu}};
  } else if (is_pinned) {
    memory_ = {gpu::allocate_on_host(gpu, bytes), {gpu::release_on_host, gpu}};
  } else {
    memory_ = {gpu::allocate(gpu, bytes), {gpu::release, gpu}};
  }
  view_ = ImageView::interleaved(memory_.get(), type, shape, pitch).on(device);
}

const ImageView& Image::view() const {
  if (empty() || !view_) detail::reject("the image is empty; give it a type and a shape first");
  return *view_;
}

}  // namespace subtexel
