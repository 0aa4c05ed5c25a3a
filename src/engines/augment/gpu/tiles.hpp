// What the kernels of augment() share. A block takes one tile of one image, collects its results in
// shared memory, and stores them as aligned chunks. Every image gets as many blocks as the largest
// needs, and the spare ones return at once.
#pragma once

#include <vector>

#include "engines/augment/kernels.hpp"
#include "gpu/launch.hpp"
#include "gpu/pixel_tiles.hpp"
#include "runtime/parameter_buffer.hpp"

namespace subtexel::detail::augmenting {

inline constexpr int kThreads = 256;

template <class Detail>
struct TiledImage {
  Batch source;
  Batch target;
  gpu::PixelTiles tiles;
  Detail detail;
};

/// `Tables` points to what all images of a launch share.
template <class Detail, class Tables = const void*>
struct TiledParams {
  gpu::ImageList<TiledImage<Detail>> images;
  gpu::Divisor tiles;  ///< blocks for each image
  /// Block b takes tile last_block - b. The reverse order starts with the pixels that the kernel
  /// before is most likely to have left in the L2 cache.
  int last_block;
  Tables tables;
};

template <class Detail>
struct BlockTile {
  template <class Tables>
  SUBTEXEL_DEVICE explicit BlockTile(const TiledParams<Detail, Tables>& params)
      : item(params.tiles.divide(params.last_block - int(gpu::block_index())).quotient),
        index(params.last_block - int(gpu::block_index()) - item * params.tiles.value()),
        in_batch(params.images.index_in_entry(item)),
        image(params.images.copy_of(item)),
        area(image.tiles.area(image.target, index)) {}

  [[nodiscard]] SUBTEXEL_DEVICE bool exists() const { return index < image.tiles.count; }
  [[nodiscard]] SUBTEXEL_DEVICE int width() const { return area.right - area.left; }
  [[nodiscard]] SUBTEXEL_DEVICE int height() const { return area.bottom - area.top; }
  [[nodiscard]] SUBTEXEL_DEVICE const std::uint8_t* source() const {
    return image.source.data + in_batch * image.source.image_stride;
  }

  /// Waits for the whole block, and then copies the tile from offset 0 of shared memory to the
  /// target. All threads call this.
  template <gpu::Caching Kind = gpu::Caching::usual>
  SUBTEXEL_DEVICE void store_results() const {
    gpu::sync_block();
    gpu::store_rows<Kind>({0, image.tiles.pitch(), width() * image.target.channels, height()},
                          image.tiles.row_chunks, gpu::first_byte(image.target, in_batch, area),
                          image.target.row_stride);
  }

  int item;
  int index;
  int in_batch;
  TiledImage<Detail> image;
  Rect area;
};

/// The bytes of a tile of that many pixels, with the spare chunks that store_rows() reads.
SUBTEXEL_SHARED constexpr int tile_bytes(int pixels, int channels) {
  return pixels * channels + 2 * gpu::kChunkBytes;
}

/// Adds the list of images to `buffer`, uploads it, and launches the grey or the RGB kernel.
/// `tables(list)` is called after the upload, so it can take device addresses from the buffer.
template <template <int> class Kernel, class Detail, class Tables>
void launch_tiles(ContextState& state, ParameterBuffer& buffer,
                  const std::vector<TiledImage<Detail>>& images, const Tables& tables) {
  int most_tiles = 0;
  for (const TiledImage<Detail>& image : images)
    most_tiles = std::max(most_tiles, image.tiles.count);
  const auto list = buffer.upload_with_list<TiledImage<Detail>>(images);
  const Batch& target = list.first.target;
  const std::int64_t blocks = std::ssize(images) * target.images * most_tiles;
  const typename Kernel<1>::Params params{list, gpu::Divisor(most_tiles),
                                          static_cast<int>(blocks - 1), tables(list)};
  if (target.channels == 1) {
    gpu::launch<Kernel<1>>(state.queue(), {blocks, kThreads, Kernel<1>::kSharedBytes}, params);
  } else {
    gpu::launch<Kernel<3>>(state.queue(), {blocks, kThreads, Kernel<3>::kSharedBytes}, params);
  }
}

}  // namespace subtexel::detail::augmenting
