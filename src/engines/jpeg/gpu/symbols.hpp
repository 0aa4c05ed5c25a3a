// Huffman symbols from a stream of bits.
#pragma once

#include <cstddef>

#include "engines/jpeg/gpu/decoder.hpp"

namespace subtexel::detail::jpeg {

/// A decoded Huffman symbol, packed into the 16 bits of a Lookup's entry: bits() in bits 0-4,
/// value_bits() in 5-8, and step() in 9-15.
class Symbol {
 public:
  SUBTEXEL_DEVICE explicit Symbol(std::uint32_t packed) : packed_(packed) {}

  /// `symbol` is T.81's RRRRSSSS: the run of zeros in the high nibble, and the size of the value in
  /// the low one.
  static SUBTEXEL_DEVICE Symbol of(int symbol, int code_bits, bool is_dc) {
    const int value_bits = symbol & 15;
    const bool ends_block = !is_dc && value_bits == 0 && symbol != kZeroRun;
    return pack(code_bits, ends_block ? kCoefficients : (symbol >> 4) + 1, value_bits);
  }

  /// Stands for bits that match no code. A walk can go on past it, but index.cu refuses it: as a DC
  /// its value is too large, and as an AC it lies past the end of the block.
  static SUBTEXEL_DEVICE Symbol invalid(bool is_dc) {
    return pack(kLongestCode, is_dc ? 1 : kCoefficients, 15);
  }

  /// The entry for a prefix of codes that are longer than kLookupBits. Its bits() is 0, and its
  /// step() is the least length of those codes.
  static SUBTEXEL_DEVICE Symbol unfinished(int least_bits) { return pack(0, least_bits, 0); }

  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t packed() const { return packed_; }
  /// The length of the code plus that of the value after it.
  [[nodiscard]] SUBTEXEL_DEVICE int bits() const { return static_cast<int>(packed_ & 31); }
  [[nodiscard]] SUBTEXEL_DEVICE int value_bits() const {
    return static_cast<int>(packed_ >> 5 & 15);
  }
  /// How far the zigzag index advances. The value belongs at the new index minus 1.
  [[nodiscard]] SUBTEXEL_DEVICE int step() const { return static_cast<int>(packed_ >> 9); }

  /// `window` starts with the code. A value whose first bit is 0 is negative.
  [[nodiscard]] SUBTEXEL_DEVICE int value(std::uint32_t window) const {
    const int all = (1 << value_bits()) - 1;
    const int stored = static_cast<int>(window >> (32 - bits())) & all;
    return 2 * stored > all ? stored : stored - all;
  }

 private:
  static SUBTEXEL_DEVICE Symbol pack(int code_bits, int step, int value_bits) {
    return Symbol(
        static_cast<std::uint32_t>((code_bits + value_bits) | value_bits << 5 | step << 9));
  }

  std::uint32_t packed_;
};

/// Decodes the symbol at the top of `window`, by trying each code length from `length` up. `code`
/// is the offset of a HuffmanCode in shared memory.
SUBTEXEL_DEVICE Symbol search_code(int code, std::uint32_t window, int length, bool is_dc) {
  using namespace gpu;
  SUBTEXEL_NO_UNROLL
  for (; length <= kLongestCode; ++length) {
    const auto own = load_shared<HuffmanCode::Length>(code + 4 * (length - 1));
    if (window >> kLongestCode >= own.limit) continue;
    const auto index = static_cast<int>(((window >> (32 - length)) + own.offset) % 256);
    const int symbol =
        load_shared<std::uint8_t>(code + int{offsetof(HuffmanCode, symbols)} + index);
    return Symbol::of(symbol, length, is_dc);
  }
  return Symbol::invalid(is_dc);
}

/// Decodes the same symbol through a Lookup in shared memory. That takes one read, unless the code
/// is longer than kLookupBits.
SUBTEXEL_DEVICE Symbol look_up(int lookup, std::uint32_t window, bool is_dc) {
  const Symbol symbol(
      gpu::load_shared<std::uint16_t>(lookup + 2 * static_cast<int>(window >> (32 - kLookupBits))));
  if (symbol.bits() != 0) return symbol;
  return search_code(lookup + int{offsetof(Lookup, code)}, window, symbol.step(), is_dc);
}

/// The stream has its first bit at the top of its first byte.
SUBTEXEL_DEVICE std::uint32_t big_endian(std::uint32_t word) {
  return gpu::permute_bytes(word, 0, 0x0123);
}

/// Reads a stream whose bits 32 n to 32 n + 31 are `words(n)`, most significant first. It loads one
/// word ahead of its use, to hide the latency.
template <class Words>
class BitReader {
 public:
  SUBTEXEL_DEVICE BitReader(const Words& words, int position)
      : words_(words),
        position_(position),
        high_(words(position >> 5)),
        low_(words((position >> 5) + 1)),
        ahead_(words((position >> 5) + 2)) {}

  [[nodiscard]] SUBTEXEL_DEVICE int position() const { return position_; }

  /// The next 32 bits.
  [[nodiscard]] SUBTEXEL_DEVICE std::uint32_t window() const {
    return static_cast<std::uint32_t>((std::uint64_t{high_} << 32 | low_) << (position_ & 31) >>
                                      32);
  }

  /// `bits` must be below 32.
  SUBTEXEL_DEVICE void skip(int bits) {
    const int before = position_;
    position_ += bits;
    if (((before ^ position_) & 32) == 0) return;
    high_ = low_;
    low_ = ahead_;
    ahead_ = words_((position_ >> 5) + 2);
  }

 private:
  Words words_;
  int position_;
  std::uint32_t high_;
  std::uint32_t low_;
  std::uint32_t ahead_;
};

}  // namespace subtexel::detail::jpeg
