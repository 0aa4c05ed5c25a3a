#pragma once

#include <array>

#include "base/srgb.hpp"
#include "engines/separable/weights.hpp"

namespace subtexel::detail {

struct FloatTables {
  explicit FloatTables(const Recipe& resize)
      : recipe(resize), x(float_weights(resize, resize.x)), y(float_weights(resize, resize.y)) {
    for (std::size_t byte = 0; resize.linear_light && byte < byte_light.size(); ++byte) {
      byte_light[byte] = decode_light<std::uint8_t>(static_cast<float>(byte));
    }
  }

  Recipe recipe;
  FloatWeights x;
  FloatWeights y;
  std::array<float, 256> byte_light{};
};

}  // namespace subtexel::detail
