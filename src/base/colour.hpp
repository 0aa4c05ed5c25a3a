// Arithmetic between the channels of one pixel.
#pragma once

#include "base/element.hpp"

namespace subtexel::detail {

/// The number of values that a byte can take.
inline constexpr int kLevels = 256;

/// BT.601 luma weights. The integers sum to 2^16 and are the ones that Pillow uses.
inline constexpr std::uint32_t kLumaRed16 = 19595;
inline constexpr std::uint32_t kLumaGreen16 = 38470;
inline constexpr std::uint32_t kLumaBlue16 = 7471;
inline constexpr float kLumaRed = 0.299F;
inline constexpr float kLumaGreen = 0.587F;
inline constexpr float kLumaBlue = 0.114F;

template <class T>
SUBTEXEL_SHARED T luma(T red, T green, T blue) {
  if constexpr (std::is_integral_v<T>) {
    // Modulo 2^32, which leaves the right 16 bits for a negative sum too.
    const auto word = [](T level) { return static_cast<std::uint32_t>(level); };
    return static_cast<T>(
        (kLumaRed16 * word(red) + kLumaGreen16 * word(green) + kLumaBlue16 * word(blue) + 0x8000) >>
        16);
  } else {
    const float partial = fmaf(kLumaGreen, to_float(green), kLumaRed * to_float(red));
    return from_float<T>(fmaf(kLumaBlue, to_float(blue), partial));
  }
}

/// round(colour * alpha / 255) for 8-bit values: Pillow's premultiplication.
SUBTEXEL_SHARED int premultiply_bytes(int colour, int alpha) {
  const int product = colour * alpha + 128;
  return (product + (product >> 8)) >> 8;
}

/// Pillow's inverse, which truncates, and keeps the colour of a clear pixel.
SUBTEXEL_SHARED int unpremultiply_bytes(int colour, int alpha) {
  return alpha == 0 ? colour : lesser(255 * colour / alpha, 255);
}

/// Divides a premultiplied colour by its alpha. The result is 0 where alpha is 0 or less.
SUBTEXEL_SHARED float unpremultiply(float colour, float alpha) {
  return alpha <= 0 ? 0.0F : colour / alpha;
}

}  // namespace subtexel::detail
