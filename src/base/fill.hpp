// A user's Fill as kernels take it.
#pragma once

#include "base/element.hpp"
#include "subtexel/fill.hpp"

namespace subtexel::detail {

/// The element_bits() of each channel of one pixel.
struct Colour {
  std::uint32_t bits[4];
};

/// A fill of one value serves every channel.
inline double fill_value(const Fill& fill, int channel) {
  const std::span<const double> values = fill.values();
  return values[values.size() == 1 ? 0 : static_cast<std::size_t>(channel)];
}

/// element_bits() for any type, which can hold `value`. Integers round to the nearest.
std::uint64_t wide_element_bits(Type type, double value);

/// Up to 4 channels of a fill, from `first` on, as elements of `type`.
inline Colour colour_of(const Fill& fill, Type type, int first, int count) {
  Colour colour{};
  for (int c = 0; c < count; ++c) colour.bits[c] = element_bits(type, fill_value(fill, first + c));
  return colour;
}

}  // namespace subtexel::detail
