// What the markers of a baseline JPEG say. The words are those of ITU-T T.81: a block is 8x8
// samples of one component, and an MCU is the blocks of all components that cover one patch.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/integers.hpp"
#include "subtexel/view.hpp"

namespace subtexel::detail::jpeg {

inline constexpr int kBlockSide = 8;
inline constexpr int kCoefficients = kBlockSide * kBlockSide;
inline constexpr int kMostComponents = 3;
inline constexpr int kMostBlocksInMcu = 10;
inline constexpr int kLongestCode = 16;

/// Two special AC symbols: EOB ends a block, and ZRL stands for a run of 16 zeros.
inline constexpr int kEndOfBlock = 0x00;
inline constexpr int kZeroRun = 0xF0;

/// A canonical Huffman code: longer codes follow shorter ones in numerical order.
struct alignas(16) HuffmanCode {
  struct alignas(4) Length {
    /// One past the last code of this length, left-aligned in 16 bits. The next 16 bits of a stream
    /// are below this if they start with a code of this length or less.
    std::uint16_t limit;
    /// A code of this length plus `offset` is the index of its symbol, modulo 256.
    std::uint16_t offset;

    bool operator==(const Length&) const = default;
  };

  Length lengths[kLongestCode];  ///< element i is for codes of i + 1 bits
  std::uint8_t symbols[256];

  bool operator==(const HuffmanCode&) const = default;

  /// Calls visit(symbol, code, length) for each code.
  template <class Visit>
  void for_each_code(const Visit& visit) const {
    unsigned code = 0;
    for (int length = 1; length <= kLongestCode; ++length, code *= 2) {
      const Length& own = lengths[length - 1];
      for (; code << (kLongestCode - length) < own.limit; ++code)
        visit(int{symbols[(code + own.offset) % 256]}, code, length);
    }
  }
};

struct CodePair {
  HuffmanCode dc;
  HuffmanCode ac;

  bool operator==(const CodePair&) const = default;
};

struct Tables {
  std::uint8_t quantisers[kMostComponents][kCoefficients];  ///< in zigzag order
  CodePair pairs[kMostComponents];  ///< without duplicates; Header::pairs counts them
};

struct Component {
  int across;  ///< blocks in an MCU: 1 or 2
  int down;
  int pair;  ///< the index of its Huffman codes in Tables::pairs

  [[nodiscard]] SUBTEXEL_SHARED int blocks() const { return across * down; }
};

/// The header of a grey or YCbCr file with one scan. The two chroma components have equal sampling
/// factors, which do not exceed the luma's.
struct Header {
  Shape shape;  ///< with a channel for each component
  Component components[kMostComponents];
  int pairs;
  int restart_interval;  ///< in MCUs, or 0
  /// The bits in a flat MCU, in which each block is only a DC difference of 0 and an EOB. It is 0
  /// if the Huffman tables lack one of those symbols.
  int flat_mcu_bits;
  Tables tables;
  std::span<const std::byte> exif;  ///< from the TIFF header on
  bool has_profile;
  std::span<const std::byte> data;  ///< from the scan's first bit to the end of the file

  [[nodiscard]] int mcu_columns() const {
    return divide_up(shape.width, kBlockSide * components[0].across);
  }
  [[nodiscard]] int mcus() const {
    return mcu_columns() * divide_up(shape.height, kBlockSide * components[0].down);
  }
  [[nodiscard]] int blocks_in_mcu() const {
    return components[0].blocks() + (shape.channels - 1) * components[1].blocks();
  }
};

/// Returns nothing for a file that Header cannot describe, or that is irregular in any way. libjpeg
/// accepts every header that this accepts. `standard` supplies the two default pairs of Huffman
/// codes, for files that omit them.
std::optional<Header> parse_header(std::span<const std::byte> file, const Tables& standard);

}  // namespace subtexel::detail::jpeg
