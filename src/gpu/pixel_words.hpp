#pragma once

#include "base/pixel_bits.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::gpu {

/// Bits 0 to 3 of each lane's `flags` become the fields of a PixelWord, in their order.
SUBTEXEL_DEVICE detail::PixelWord word_of_warp(int flags) {
  return {warp_votes((flags & 1) != 0), warp_votes((flags & 2) != 0), warp_votes((flags & 4) != 0),
          warp_votes((flags & 8) != 0)};
}

/// Builds PixelBits with a thread for each pixel, so that each warp writes one PixelWord.
template <class FlagsOf>
struct PackPixels {
  static constexpr int kMaxThreads = 256;
  static constexpr int kMinBlocks = 6;
  struct Params {
    FlagsOf flags_of;
    detail::PixelBits bits;
    TileGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    const detail::PixelBits& bits = params.bits;
    const auto [column, y, item] = params.grid.tile();
    const int x = column * kMaxThreads + thread_index();
    const detail::PixelWord word = word_of_warp(x < bits.width ? params.flags_of({x, y, item}) : 0);
    if (lane_index() == 0 && x < bits.width)
      store(bits.words + bits.index_of(item, y, x >> 5), word);
  }
};

/// `flags_of(pixel)` gives what word_of_warp() takes.
template <class FlagsOf>
void pack_pixels(Queue& queue, const detail::PixelBits& bits, const FlagsOf& flags_of) {
  using Kernel = PackPixels<FlagsOf>;
  const TileGrid grid{Divisor(detail::divide_up(bits.width, Kernel::kMaxThreads)),
                      Divisor(bits.height)};
  launch<Kernel>(queue, {grid.blocks(bits.items), Kernel::kMaxThreads}, {flags_of, bits, grid});
}

}  // namespace subtexel::gpu
