#include "base/cpu/rows.hpp"

#include <cstring>

#include "base/types.hpp"

namespace subtexel::detail {
namespace {

struct Steps {
  std::int64_t pixel;
  std::int64_t channel;
};

void move_pixels(const Batch& batch, int count, const std::uint8_t* source, Steps from,
                 std::uint8_t* target, Steps to) {
  if (batch.packed_rows()) {
    std::memcpy(target, source, static_cast<std::size_t>(count) * unsigned(batch.pixel_size()));
    return;
  }
  with_bits(batch.element_size, [&](auto element) {
    with_channels(batch.channels, [=](auto channels) {
      for (int x = 0; x < count; ++x) {
        for (int c = 0; c < channels; ++c) {
          std::memcpy(target + x * to.pixel + c * to.channel,
                      source + x * from.pixel + c * from.channel, sizeof element);
        }
      }
    });
  });
}

}  // namespace

void gather_pixels(const Batch& batch, const std::uint8_t* first, int count, void* packed) {
  move_pixels(batch, count, first, {batch.pixel_stride, batch.channel_stride},
              static_cast<std::uint8_t*>(packed), {batch.pixel_size(), batch.element_size});
}

void scatter_pixels(const void* packed, int count, const Batch& batch, std::uint8_t* first) {
  move_pixels(batch, count, static_cast<const std::uint8_t*>(packed),
              {batch.pixel_size(), batch.element_size}, first,
              {batch.pixel_stride, batch.channel_stride});
}

}  // namespace subtexel::detail
