// For kernels that gather statistics. A block takes a strip of kStripWidth by kStripHeight pixels,
// and each thread walks down one column of it. Loads are then coalesced, and a thread can add up a
// run of like pixels by itself.
#pragma once

#include "base/pixel_index.hpp"
#include "gpu/grid.hpp"

namespace subtexel::gpu {

inline constexpr int kStripWidth = 256;
inline constexpr int kStripHeight = 64;

inline TileGrid strips_of(const detail::Batch& images) {
  return {Divisor(detail::divide_up(images.width, kStripWidth)),
          Divisor(detail::divide_up(images.height, kStripHeight))};
}

/// Calls visit(pixel) down this thread's column.
template <class Visit>
SUBTEXEL_DEVICE void walk_column(const detail::Batch& images, const Tile& strip,
                                 const Visit& visit) {
  const int x = strip.column * kStripWidth + thread_index();
  const int end =
      x < images.width ? detail::lesser((strip.row + 1) * kStripHeight, images.height) : 0;
  for (int y = strip.row * kStripHeight; y < end; ++y) visit(detail::PixelIndex{x, y, strip.item});
}

/// Sets *word to the maximum of itself and all lanes' values, with one atomic for the warp. All 32
/// lanes must call it.
SUBTEXEL_DEVICE void raise_by_warp(std::uint32_t* word, std::uint32_t value) {
  constexpr std::uint32_t kSign = 1U << 31;
  const int most = warp_max(static_cast<int>(value ^ kSign));
  if (lane_index() == 0) atomic_max(word, unsigned(most) ^ kSign);
}

}  // namespace subtexel::gpu
