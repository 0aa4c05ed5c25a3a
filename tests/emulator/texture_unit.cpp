// The texture unit's bilinear fetch, as it was measured on Hopper. Coordinates are rounded to 1/256
// of a texel, the four weights are multiples of 1/256, and integer results are rounded to 16 bits.
#include <algorithm>
#include <cmath>

#include "base/element.hpp"
#include "emulator/allocations.hpp"
#include "emulator/block.hpp"
#include "gpu/memory.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

Vector<float, 4> fetch_texture(std::uint64_t texture, float x, float y) {
  const auto* description = reinterpret_cast<const TextureShape*>(texture);
  if (!emulator::is_allocated(description, sizeof *description))
    throw emulator::Fault("a texture is read after its release");
  const auto [data, type, shape, pitch] = *description;
  if (misalignment(data, TextureShape::kAlignment) != 0 ||
      pitch % TextureShape::kPitchAlignment != 0 || shape.channels == 3) {
    throw emulator::Fault("no texture can have this layout");
  }
  const auto across = static_cast<int>(std::floor((x - 0.5) * 256 + 0.5));
  const auto down = static_cast<int>(std::floor((y - 0.5) * 256 + 0.5));
  const int a = across & 255;
  const int b = down & 255;
  const int both = (a * b + 128) >> 8;
  const int weights[4] = {256 - a - b + both, a - both, b - both, both};
  double sums[4] = {};
  for (int tap = 0; tap < 4; ++tap) {
    const int column = std::clamp((across >> 8) + tap % 2, 0, shape.width - 1);
    const int row = std::clamp((down >> 8) + tap / 2, 0, shape.height - 1);
    const std::byte* line = static_cast<const std::byte*>(data) + row * pitch;
    for (int c = 0; c < shape.channels; ++c) {
      const std::byte* element = line + (column * shape.channels + c) * size_of(type);
      sums[c] += weights[tap] / 256.0 * detail::with_element(type, [element](auto kind) {
                   return detail::to_float(load<decltype(kind)>(element));
                 });
    }
  }
  Vector<float, 4> texel{};
  for (int c = 0; c < 4; ++c) {
    const double level = std::floor(sums[c] * (type == Type::uint8 ? 257 : 1) + 0.5);
    texel.at[c] = static_cast<float>(type == Type::float32 ? sums[c] : level / 65535);
  }
  return texel;
}

}  // namespace subtexel::gpu
