#include "harness/pixels.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "pixel/element.hpp"

namespace subtexel::harness {

using detail::with_element;

Pixels::Pixels(Type element_type, Shape image_shape)
    : type(element_type),
      shape(image_shape),
      bytes(static_cast<std::size_t>(std::int64_t{shape.width} * shape.height * shape.channels *
                                     size_of(type))) {}

Pixels::Pixels(Type element_type, Shape image_shape, const std::vector<double>& pattern)
    : Pixels(element_type, image_shape) {
  with_element(type, [&](auto element) {
    for (std::size_t i = 0; i < bytes.size() / sizeof element; ++i) {
      element =
          detail::from_float<decltype(element)>(static_cast<float>(pattern[i % pattern.size()]));
      std::memcpy(&bytes[i * sizeof element], &element, sizeof element);
    }
  });
}

Pixels Pixels::noise(Type type, Shape shape, std::mt19937& random) {
  Pixels pixels(type, shape);
  if (type == Type::uint8 || type == Type::uint16) {
    std::ranges::generate(pixels.bytes, [&] { return static_cast<std::uint8_t>(random()); });
    return pixels;
  }
  std::vector<double> values = pixels.values();
  std::ranges::generate(values, [&] { return static_cast<double>(random()) * 0x1p-32; });
  return {type, shape, values};
}

std::vector<double> Pixels::values() const {
  std::vector<double> all;
  with_element(type, [&](auto element) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof element) {
      std::memcpy(&element, &bytes[offset], sizeof element);
      all.push_back(detail::to_float(element));
    }
  });
  return all;
}

std::string difference(const Pixels& actual, const Pixels& expected) {
  if (actual.type != expected.type || actual.shape != expected.shape)
    return "types or shapes differ";
  if (actual.bytes == expected.bytes) return "";
  const auto byte = std::ranges::mismatch(actual.bytes, expected.bytes).in1 - actual.bytes.begin();
  const auto first = static_cast<int>(byte / size_of(actual.type));
  const std::vector<double> got = actual.values();
  const std::vector<double> wanted = expected.values();
  int count = 0;
  for (std::size_t i = 0; i < got.size(); ++i) count += got[i] != wanted[i] ? 1 : 0;
  const Shape shape = actual.shape;
  return fmt::format("{} of {} elements differ; at x={} y={} channel {}, {} should be {}", count,
                     got.size(), first / shape.channels % shape.width,
                     first / shape.channels / shape.width, first % shape.channels,
                     got[static_cast<std::size_t>(first)], wanted[static_cast<std::size_t>(first)]);
}

}  // namespace subtexel::harness
