#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "subtexel/view.hpp"

namespace subtexel::harness {

/// A packed image on the host, held by value.
struct Pixels {
  /// All zero.
  Pixels(Type element_type, Shape image_shape);
  /// Repeats `pattern`, element by element.
  Pixels(Type element_type, Shape image_shape, const std::vector<double>& pattern);

  /// The whole range of an integer type, or 0..1.
  static Pixels noise(Type type, Shape shape, std::mt19937& random);

  [[nodiscard]] ImageView view() { return ImageView::interleaved(bytes.data(), type, shape); }
  [[nodiscard]] ImageView view() const { return ImageView::interleaved(bytes.data(), type, shape); }
  [[nodiscard]] std::vector<double> values() const;

  Type type;
  Shape shape;
  std::vector<std::uint8_t> bytes;
};

/// Empty if the bytes are equal, and otherwise how many elements differ and which is the first.
std::string difference(const Pixels& actual, const Pixels& expected);

}  // namespace subtexel::harness
