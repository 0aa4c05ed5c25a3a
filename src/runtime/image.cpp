#include "subtexel/image.hpp"

#include <new>

#include "base/checks.hpp"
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

void* allocate(Device device, Type type, Shape shape) {
  detail::check_shape(shape);
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(pitch_for(device, type, shape), shape.height, &bytes)) {
    throw std::bad_alloc();
  }
  return device.is_cuda() ? gpu::allocate(device.index(), bytes)
                          : ::operator new(bytes, kHostAlignment);
}

}  // namespace

Image::Image(Type type, Shape shape) : Image(Device::cpu(), type, shape) {}

Image::Image(const Context& context, Type type, Shape shape)
    : Image(context.device(), type, shape) {}

Image::Image(Device device, Type type, Shape shape)
    : memory_(allocate(device, type, shape), Release{device}),
      view_(ImageView::interleaved(memory_.get(), type, shape, pitch_for(device, type, shape))
                .on(device)) {}

void Image::Release::operator()(void* memory) const noexcept {
  if (device.is_cuda()) {
    gpu::release(device.index(), memory);
  } else {
    ::operator delete(memory, kHostAlignment);
  }
}

}  // namespace subtexel
