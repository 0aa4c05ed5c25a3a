// Unsigned keys of an element's size that sort as the elements do, with NaN last.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

template <class T>
using Key = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                               std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>;

template <class T>
inline constexpr Key<T> kSignBit = Key<T>{1} << (8 * sizeof(T) - 1);
template <class T>
inline constexpr Key<T> kLastKey = static_cast<Key<T>>(~0U);

/// `flip` is 0, or kLastKey to reverse the order, so that the greatest key belongs to the least
/// value. NaN has the last key either way.
template <class T>
SUBTEXEL_SHARED Key<T> key_of(T value, Key<T> flip = 0) {
  Key<T> bits = 0;
  memcpy(&bits, &value, sizeof bits);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key<T>>(bits ^ flip ^ (std::is_signed_v<T> ? kSignBit<T> : 0));
  } else {
    constexpr auto kInfinity = static_cast<Key<T>>(sizeof(T) == 2 ? 0x7C00 : 0x7F80'0000);
    const auto key =
        static_cast<Key<T>>(bits ^ flip ^ (bits >= kSignBit<T> ? kLastKey<T> : kSignBit<T>));
    return static_cast<Key<T>>(bits & (kSignBit<T> - 1)) > kInfinity ? kLastKey<T> : key;
  }
}

template <class T>
SUBTEXEL_SHARED T value_of(Key<T> key, Key<T> flip = 0) {
  const auto plain = static_cast<Key<T>>(key ^ flip);
  if constexpr (std::is_unsigned_v<T>) return plain;
  const bool inverted = !std::is_integral_v<T> && plain < kSignBit<T>;
  return element_with_bits<T>(static_cast<Key<T>>(plain ^ (inverted ? kLastKey<T> : kSignBit<T>)));
}

}  // namespace subtexel::detail
