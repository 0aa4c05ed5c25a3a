#include "harness/pixels.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "base/element.hpp"

namespace subtexel::harness {

using detail::TypeSet;
using detail::with_element;

Pixels::Pixels(Type element_type, Shape image_shape)
    : type(element_type),
      shape(image_shape),
      bytes(static_cast<std::size_t>(std::int64_t{shape.width} * shape.height * shape.channels *
                                     size_of(type))) {}

Pixels::Pixels(Type element_type, Shape image_shape, const std::vector<double>& pattern)
    : Pixels(element_type, image_shape) {
  with_element<TypeSet::any>(type, [&](auto element) {
    for (std::size_t i = 0; i < bytes.size() / sizeof element; ++i) {
      using T = decltype(element);
      const double value = pattern[i % pattern.size()];
      if constexpr (sizeof(T) == 8 || std::is_same_v<T, std::int32_t>) {
        element = static_cast<T>(value);
      } else {
        element = detail::from_float<T>(static_cast<float>(value));
      }
      std::memcpy(&bytes[i * sizeof element], &element, sizeof element);
    }
  });
}

Pixels Pixels::noise(Type type, Shape shape, std::mt19937& random) {
  Pixels pixels(type, shape);
  if (detail::traits_of(type).is_integer) {
    std::ranges::generate(pixels.bytes, [&] { return static_cast<std::uint8_t>(random()); });
    return pixels;
  }
  std::vector<double> values = pixels.values();
  std::ranges::generate(values, [&] { return static_cast<double>(random()) * 0x1p-32; });
  return {type, shape, values};
}

std::vector<double> Pixels::values() const {
  std::vector<double> all;
  with_element<TypeSet::any>(type, [&](auto element) {
    for (std::size_t offset = 0; offset < bytes.size(); offset += sizeof element) {
      std::memcpy(&element, &bytes[offset], sizeof element);
      if constexpr (std::is_same_v<decltype(element), detail::Half>) {
        all.push_back(detail::to_float(element));
      } else if constexpr (std::is_same_v<decltype(element), detail::BFloat16>) {
        all.push_back(detail::float_with_bits(std::uint32_t{element.bits} << 16));
      } else {
        all.push_back(static_cast<double>(element));
      }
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
