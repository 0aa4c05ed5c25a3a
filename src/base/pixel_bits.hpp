// Which pixels belong to regions, as bits. The regions engine takes these, and any engine may make
// them.
#pragma once

#include "base/pixel_index.hpp"

namespace subtexel::detail {

inline constexpr int kWordPixels = 32;

/// Flags for 32 neighbouring pixels of a row. Bit i of each field is for the pixel i columns right
/// of the first, and bits past the row's end are clear.
struct alignas(16) PixelWord {
  std::uint32_t members;
  std::uint32_t seeds = 0;  ///< a SieveJob keeps any region that holds one of these
  /// Neighbouring members are connected, unless the right one's bit is set in `cuts_left`, or the
  /// lower one's in `cuts_above`.
  std::uint32_t cuts_left = 0;
  std::uint32_t cuts_above = 0;
};

struct PixelBits {
  /// The limit on the words of all items together, so that a 32-bit number can index any pixel.
  static constexpr std::int64_t kMostWords = 1 << 26;

  static std::int64_t words_of(int width, int height) {
    return std::int64_t{divide_up(width, kWordPixels)} * height;
  }

  [[nodiscard]] SUBTEXEL_SHARED int row_words() const { return (width + 31) >> 5; }
  [[nodiscard]] SUBTEXEL_SHARED int item_words() const { return row_words() * height; }
  [[nodiscard]] SUBTEXEL_SHARED int index_of(int item, int y, int word = 0) const {
    return (item * height + y) * row_words() + word;
  }
  [[nodiscard]] SUBTEXEL_SHARED bool is_member(PixelIndex at) const {
    return (words[index_of(at.item, at.y, at.x >> 5)].members >> (at.x & 31) & 1) != 0;
  }

  PixelWord* words;
  int width;
  int height;
  int items;
};

}  // namespace subtexel::detail
