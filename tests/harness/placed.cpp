#include "harness/placed.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include <fmt/format.h>

#include "harness/platform.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::harness {
namespace {

constexpr std::uint8_t kGapByte = 0xA5;

Strides strides_for(const Pixels& pixels, const Placement& placement) {
  const std::int64_t element = size_of(pixels.type);
  const int channels = placement.planar ? 1 : pixels.shape.channels;
  const std::int64_t pixel = (channels + placement.pixel_gap) * element;
  const std::int64_t row = pixels.shape.width * pixel + placement.row_gap * element;
  return {row, pixel, placement.planar ? row * pixels.shape.height : element};
}

std::size_t bytes_for(const Pixels& pixels, const Placement& placement) {
  const Strides strides = strides_for(pixels, placement);
  const Shape shape = pixels.shape;
  return static_cast<std::size_t>((shape.height - 1) * strides.row +
                                  (shape.width - 1) * strides.pixel +
                                  (shape.channels - 1) * strides.channel + size_of(pixels.type));
}

ImageView view_for(void* data, const Pixels& pixels, const Placement& placement) {
  ImageView view =
      ImageView::strided(data, pixels.type, pixels.shape, strides_for(pixels, placement));
  if (placement.flipped_x) view = view.flipped_horizontally();
  return placement.flipped_y ? view.flipped_vertically() : view;
}

// Calls visit(offset from `start`, offset in a packed copy, bytes) for each element.
template <class Visit>
void for_each_element(const ImageView& view, const std::uint8_t* start, const Visit& visit) {
  const std::int64_t origin = static_cast<const std::uint8_t*>(view.data()) - start;
  const Strides strides = view.strides();
  const auto size = static_cast<std::size_t>(size_of(view.type()));
  std::size_t packed = 0;
  for (int y = 0; y < view.height(); ++y) {
    for (int x = 0; x < view.width(); ++x) {
      for (int c = 0; c < view.channels(); ++c, packed += size) {
        const std::int64_t offset = y * strides.row + x * strides.pixel + c * strides.channel;
        visit(static_cast<std::size_t>(origin + offset), packed, size);
      }
    }
  }
}

}  // namespace

Placement Placement::any(std::mt19937& random) {
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  return {.offset = below(2) * below(16),
          .row_gap = below(2) * below(20),
          .pixel_gap = below(12) == 0 ? 1 : 0,
          .planar = below(8) == 0,
          .flipped_x = below(12) == 0,
          .flipped_y = below(6) == 0};
}

std::string Placement::describe() const {
  return fmt::format("offset {}, gaps {} and {}{}{}{}", offset, row_gap, pixel_gap,
                     planar ? ", planar" : "", flipped_x ? ", flipped x" : "",
                     flipped_y ? ", flipped y" : "");
}

Buffer::Buffer(Backend& backend, std::size_t bytes, std::size_t offset) {
  if (backend.is_gpu()) {
    memory_ = {gpu::allocate(0, offset + bytes), [](void* memory) { gpu::release(0, memory); }};
    forbid_start(memory_.get(), offset);
    data_ = static_cast<std::uint8_t*>(memory_.get()) + offset;
    return;
  }
  const auto page = static_cast<std::size_t>(getpagesize());
  const std::size_t usable = detail::round_up(bytes, page);
  const std::size_t mapped = usable + 2 * page;
  memory_ = {mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
             [mapped](void* memory) { munmap(memory, mapped); }};
  data_ = static_cast<std::uint8_t*>(memory_.get()) + page;
  if (mprotect(data_, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  if (offset != 0) data_ += usable - bytes;
}

Placed::Placed(Backend& backend, const Pixels& pixels, const Placement& placement)
    : backend_(backend),
      bytes_(bytes_for(pixels, placement)),
      buffer_(backend, bytes_, static_cast<std::size_t>(placement.offset * size_of(pixels.type))),
      view_(view_for(buffer_.data(), pixels, placement)) {
  std::vector<std::uint8_t> raw(bytes_, kGapByte);
  for_each_element(view_, buffer_.data(),
                   [&](std::size_t at, std::size_t packed, std::size_t size) {
                     std::copy_n(&pixels.bytes[packed], size, &raw[at]);
                   });
  transfer(buffer_.data(), raw.data());
}

Pixels Placed::read() const {
  std::vector<std::uint8_t> raw(bytes_);
  transfer(raw.data(), buffer_.data());
  Pixels pixels(view_.type(), view_.shape());
  for_each_element(view_, buffer_.data(),
                   [&](std::size_t at, std::size_t packed, std::size_t size) {
                     std::copy_n(&raw[at], size, &pixels.bytes[packed]);
                     std::fill_n(&raw[at], size, kGapByte);
                   });
  if (std::ranges::count(raw, kGapByte) != std::ssize(raw)) {
    throw std::logic_error("a gap between an image's elements was written to");
  }
  return pixels;
}

void Placed::transfer(void* target, const void* source) const {
  if (!backend_.is_gpu()) {
    std::memcpy(target, source, bytes_);
    return;
  }
  gpu::Queue& queue = detail::ContextState::of(backend_.context()).queue();
  const auto bytes = static_cast<std::int64_t>(bytes_);
  queue.copy({target, bytes, source, bytes, bytes, 1});
  queue.synchronize();
}

}  // namespace subtexel::harness
