// A row of a nearest-neighbour resize, as shuffles of bytes.
#pragma once

#include <algorithm>
#include <span>

#include "base/batch.hpp"
#include "base/cpu/arena.hpp"

namespace subtexel::detail {

/// Makes 16 bytes of the target row from two neighbouring blocks of 16 source bytes. Each block is
/// shuffled, and the two results are ORed.
struct ByteShuffle {
  static constexpr int kBytes = 16;
  static constexpr std::uint8_t kElsewhere = 0x80;

  /// Result byte i is byte places[b][i] of source block b. The other block's entry is kElsewhere,
  /// for which a shuffle gives zero.
  std::uint8_t places[2][kBytes];
  int source;  ///< `source` and `target` are byte offsets from the start of a row
  int target;
};

/// The shuffles for one row, where `columns` has the source pixel of each output. The result is
/// empty if pixels are better copied one by one: when they are wider than 3 bytes or not packed, or
/// the row is short, or it shrinks to less than about a half.
inline std::span<const ByteShuffle> shuffles_for(const Batch& source, std::span<const int> columns,
                                                 Arena& arena) {
  constexpr int kBytes = ByteShuffle::kBytes;
  const int pixel_size = source.pixel_size();
  if (!source.packed_rows() || pixel_size > 3) return {};
  const int source_bytes = source.width * pixel_size;
  const int target_bytes = static_cast<int>(columns.size()) * pixel_size;
  if (source_bytes < 2 * kBytes || target_bytes < kBytes) return {};
  const int count = divide_up(target_bytes, kBytes);
  auto* shuffles = arena.take<ByteShuffle>(count);
  for (int index = 0; index < count; ++index) {
    ByteShuffle& shuffle = shuffles[index];
    // The last block overlaps the one before it, and no block reaches past its row.
    shuffle.target = std::min(index * kBytes, target_bytes - kBytes);
    const int* column = columns.data() + shuffle.target / pixel_size;
    int byte = shuffle.target % pixel_size;
    shuffle.source = std::min(*column * pixel_size, source_bytes - 2 * kBytes);
    for (int i = 0; i < kBytes; ++i) {
      const int place = *column * pixel_size + byte - shuffle.source;
      if (place < 0 || place >= 2 * kBytes) return {};
      shuffle.places[place / kBytes][i] = static_cast<std::uint8_t>(place % kBytes);
      shuffle.places[1 - place / kBytes][i] = ByteShuffle::kElsewhere;
      if (++byte < pixel_size) continue;
      byte = 0;
      ++column;
    }
  }
  return {shuffles, static_cast<std::size_t>(count)};
}

}  // namespace subtexel::detail
