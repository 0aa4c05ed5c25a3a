// Elements to and from the float32 in which they are computed.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/integers.hpp"
#include "base/types.hpp"

namespace subtexel::detail {

/// The value of white in a type of TypeSet::filter. Using it for any other type does not compile.
template <class T>
inline constexpr std::nullptr_t kFullScale = nullptr;
template <>
inline constexpr float kFullScale<std::uint8_t> = traits_of(Type::uint8).white;
template <>
inline constexpr float kFullScale<std::uint16_t> = traits_of(Type::uint16).white;
template <>
inline constexpr float kFullScale<std::int16_t> = traits_of(Type::int16).white;
template <>
inline constexpr float kFullScale<Half> = traits_of(Type::float16).white;
template <>
inline constexpr float kFullScale<float> = traits_of(Type::float32).white;

SUBTEXEL_SHARED Half round_to_half(float value) {
#ifdef __CUDA_ARCH__
  Half result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(value));
  return result;
#else
  const float magnitude = std::fabs(value);
  std::uint32_t bits = 0x7E00;
  if (magnitude < 0x1p-14F) {
    bits = bits_of(magnitude + 0.5F) - bits_of(0.5F);  // the sum's ulp is 2^-24
  } else if (magnitude < 65520) {
    const std::uint32_t rebiased = bits_of(magnitude) - ((127 - 15) << 23);
    bits = (rebiased + 0x0FFF + ((rebiased >> 13) & 1)) >> 13;
  } else if (magnitude >= 65520) {
    bits = 0x7C00;
  }
  return {static_cast<std::uint16_t>(((bits_of(value) >> 16) & 0x8000) | bits)};
#endif
}

/// Clamps `value`, and turns NaN into `least`. The host avoids fmaxf(), which on x86 is a call that
/// keeps a loop from being vectorised.
SUBTEXEL_SHARED float clamped_to(float value, float least, float most) {
#ifdef __CUDA_ARCH__
  return fminf(fmaxf(value, least), most);
#else
  return lesser(greater(least, value), most);
#endif
}

/// Rounds to nearest, ties to even. Integers saturate, and take NaN as 0.
template <class T>
SUBTEXEL_SHARED T from_float(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return value;
  } else if constexpr (std::is_same_v<T, Half>) {
    return round_to_half(value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const std::uint32_t bits = bits_of(value);
    const std::uint32_t rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    return {static_cast<std::uint16_t>(value != value ? 0x7FC0 : rounded)};
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    const float clamped = value == value ? clamped_to(value, -32768, 32767) : 0;
    return static_cast<T>(bits_of(clamped + 0x1.8p23F));
  } else {
    const float clamped = clamped_to(value, 0, kFullScale<T>);
    return static_cast<T>(bits_of(clamped + 0x1p23F));  // the sum's ulp is 1
  }
}

/// As from_float(), but from float64, and without double rounding.
template <class T>
SUBTEXEL_SHARED T from_double(double value) {
  const auto near = static_cast<float>(value);
  if constexpr (std::is_same_v<T, float>) return near;
  // Round to odd: of the two floats around an inexact value, the one with an odd significand rounds
  // to fewer bits exactly as the value itself would.
  const std::uint32_t below = bits_of(near) - (fabs(double{near}) > fabs(value) ? 1 : 0);
  return from_float<T>(float_with_bits(below | (near != value ? 1 : 0)));
}

/// An element, exactly, in a wider type.
template <class Wide, class T>
SUBTEXEL_SHARED Wide widened(T element) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Wide>(element);
  } else {
    return to_float(element);
  }
}

/// Maps full range to full range.
template <class To, class From>
SUBTEXEL_SHARED To change_depth(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else {
    return from_float<To>(to_float(value) / kFullScale<From> * kFullScale<To>);
  }
}

/// The bytes of `value` as an element of `type`, in the low end of a word.
inline std::uint32_t element_bits(Type type, double value) {
  return with_element<TypeSet::filter>(type, [value](auto element) {
    element = from_float<decltype(element)>(static_cast<float>(value));
    std::uint32_t bits = 0;
    memcpy(&bits, &element, sizeof element);
    return bits;
  });
}

/// The inverse of element_bits().
template <class T>
SUBTEXEL_SHARED T element_with_bits(std::uint32_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return float_with_bits(bits);
  } else if constexpr (std::is_same_v<T, Half>) {
    return {static_cast<std::uint16_t>(bits)};
  } else {
    return static_cast<T>(bits);
  }
}

}  // namespace subtexel::detail
