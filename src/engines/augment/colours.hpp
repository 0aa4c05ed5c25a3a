// The arithmetic of Pillow's colour operations, for both devices. docs/numerics.md has the
// formulas.
#pragma once

#include "base/colour.hpp"
#include "subtexel/augment.hpp"

namespace subtexel::detail::augmenting {

/// Pillow's blend: base + factor * (level - base) in float32, clamped to 0..255 and truncated.
SUBTEXEL_SHARED int blend(int base, int level, float factor) {
  const float mixed = static_cast<float>(base) + factor * static_cast<float>(level - base);
  return static_cast<int>(lesser(greater(mixed, 0.0F), 255.0F));
}

/// Blends `level` with its smoothed value, (sum + 4 level) / 13 rounded, where `sum` adds up the
/// 3x3 window, centre included. Over this range, n * 5042 >> 16 equals n / 13.
SUBTEXEL_SHARED int sharpened(int sum, int level, float factor) {
  return blend((sum + 4 * level + 6) * 5042 >> 16, level, factor);
}

/// The statistics of one channel's histogram that contrast, autocontrast and equalize need.
struct Summary {
  std::uint32_t pixels;
  int lowest;  ///< the lowest level that occurs
  int highest;
  std::uint32_t at_highest;
  std::uint64_t sum;  ///< of all pixels' levels
};

/// One entry of the table for contrast, equalize or autocontrast. `darker` is the number of pixels
/// whose level is below `level`.
SUBTEXEL_SHARED int counted_level(StepKind kind, float factor, const Summary& summary, int level,
                                  std::uint32_t darker) {
  if (kind == StepKind::contrast) {
    const std::uint64_t pixels = summary.pixels;
    return blend(static_cast<int>((2 * summary.sum + pixels) / (2 * pixels)), level, factor);
  }
  if (kind == StepKind::equalize) {
    const std::uint32_t step = (summary.pixels - summary.at_highest) / 255;
    return step == 0 ? level : static_cast<int>(lesser((step / 2 + darker) / step, 255U));
  }
  if (summary.highest <= summary.lowest) return level;
  const double scale = 255.0 / (summary.highest - summary.lowest);
  return lesser(greater(static_cast<int>(level * scale + -summary.lowest * scale), 0), 255);
}

struct Rgb {
  int red;
  int green;
  int blue;
};

SUBTEXEL_SHARED Rgb saturated(Rgb pixel, float factor) {
  const int grey = luma<std::uint16_t>(static_cast<std::uint16_t>(pixel.red),
                                       static_cast<std::uint16_t>(pixel.green),
                                       static_cast<std::uint16_t>(pixel.blue));
  return {blend(grey, pixel.red, factor), blend(grey, pixel.green, factor),
          blend(grey, pixel.blue, factor)};
}

/// Pillow computes the hue in floating point and truncates it. For some hues whose exact value is a
/// whole number, its result lies just below, and so comes out 1 too low. Returns 1 for those hues,
/// from a set of bits with 32 hues in each word.
SUBTEXEL_SHARED int hue_falls_short(int hue) {
  const auto word = [hue](int index, std::uint32_t bits) { return hue >> 5 == index ? bits : 0; };
  const std::uint32_t bits = word(0, 0xFFFFFFFE) | word(2, 0x11000000) | word(3, 0x00000111) |
                             word(4, 0x222AAAAA) | word(5, 0x23232222) | word(6, 0x00022222);
  return static_cast<int>(bits >> (hue & 31) & 1);
}

/// Converts a pixel to HSV, adds `turn` to its hue modulo 256, and converts it back. Each device
/// supplies its fastest `tools`: quotient(n, d) is n / d for n <= 255 d, and 0 for 0 / 0, and
/// falls_short() gives the values of hue_falls_short().
template <class Tools>
SUBTEXEL_SHARED Rgb turned(Rgb pixel, int turn, const Tools& tools) {
  const auto [red, green, blue] = pixel;
  const int value = greater(greater(red, green), blue);
  const int chroma = value - lesser(lesser(red, green), blue);
  const auto saturation = static_cast<unsigned>(tools.quotient(255 * chroma, value));
  // The angle, in sixths of a turn times the chroma.
  int sixths = red == value ? green - blue
                            : (green == value ? 2 * chroma + blue - red : 4 * chroma + red - green);
  sixths += sixths < 0 ? 6 * chroma : 0;
  int hue = tools.quotient(85 * sixths >> 1, chroma);
  hue -= tools.falls_short(hue) & static_cast<int>(2 * chroma * hue == 85 * sixths);

  const auto angle = static_cast<unsigned>(6 * ((hue + turn) & 255));
  const unsigned sector = angle / 255;  // 0 to 6, where sector 6 is treated as sector 0
  const unsigned past = angle - 255 * sector;
  const unsigned fall = (sector & 1) != 0 ? past : 255 - past;
  const auto top = static_cast<unsigned>(value);
  const auto least = static_cast<int>((top * (255 - saturation) + 127) / 255);
  const auto middle = static_cast<int>((top * (65025 - saturation * fall) + 32512) / 65025);
  // Bit s of a mask says that in sector s the channel takes `value`, or `middle`.
  const auto pick = [&](unsigned is_value, unsigned is_middle) {
    return (is_value >> sector & 1) != 0 ? value
                                         : ((is_middle >> sector & 1) != 0 ? middle : least);
  };
  return {pick(0b1100001, 0b0010010), pick(0b0000110, 0b1001001), pick(0b0011000, 0b0100100)};
}

/// The parameters of a hue or saturation step. `gray` is treated as a saturation of 0.
struct ColourChange {
  static ColourChange of(const Step& step) {
    if (step.kind == StepKind::hue) return {true, static_cast<int>(step.amount * 255), 0};
    return {false, 0, step.kind == StepKind::gray ? 0 : static_cast<float>(step.amount)};
  }

  bool is_hue;
  int turn;
  float saturation;
};

}  // namespace subtexel::detail::augmenting
