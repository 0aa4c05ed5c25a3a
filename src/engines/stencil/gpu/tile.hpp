// Loads a tile's source, with its halo and border, into shared memory, and stores its results from
// there to the target. All threads of the block call both load() and store().
#pragma once

#include "engines/stencil/gpu/tiling.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail::stencil {

template <class T>
class SharedTile {
 public:
  SUBTEXEL_DEVICE explicit SharedTile(const TileLayout& tiling)
      : tiling_(tiling), job_(tiling.job) {
    const gpu::Tile tile = tiling.grid.tile();
    item_ = tile.item;
    left_ = tile.column * tiling.elements;
    top_ = tile.row * kTileRows;
    elements_ = lesser(tiling.elements, job_.row_elements() - left_);
    rows_ = lesser(kTileRows, job_.target.height - top_);
  }

  /// The tile's width in elements, cut to the target's right edge.
  [[nodiscard]] SUBTEXEL_DEVICE int elements() const { return elements_; }

  /// Calls await_earlier_kernels(), and ends with a barrier.
  SUBTEXEL_DEVICE void load() const {
    using namespace gpu;
    const std::uint8_t* origin = job_.source.origin(item_);
    const int first = left_ * kSize - tiling_.lead;
    const int row_size = job_.row_elements() * kSize;
    const int rows = rows_ + job_.size.height - 1;
    // Bytes begin..end - 1 of each shared row are copied in chunks, and the rest element by
    // element. A misaligned chunk is cut from the two aligned ones around it, so it needs a margin
    // in the row.
    const int margin = tiling_.source_aligned ? 0 : kChunkBytes;
    const int begin = greater(margin - first, 0);
    const int end =
        greater(begin, lesser(tiling_.source_pitch, (row_size - margin - first) & -kChunkBytes));
    if (!tiling_.source_aligned || static_cast<int>(block_index()) < tiling_.early_blocks) {
      for (int row = thread_index(); row < rows; row += block_threads()) {
        const int y = job_.row_at(top_, row);
        if (y >= 0) prefetch(origin + y * job_.source.row_stride + (first + begin), end - begin);
      }
    }
    await_earlier_kernels();
    if (tiling_.source_aligned) {
      for_each_chunk(origin + first, rows, begin, end, [](int offset, const std::uint8_t* chunk) {
        copy_to_shared_async(offset, chunk);
      });
    } else {
      for_each_chunk(origin + first, rows, begin, end, [](int offset, const std::uint8_t* chunk) {
        const std::uint8_t* low = aligned_down(chunk, kChunkBytes);
        store_shared(offset,
                     shift_chunks(gpu::load<Chunk>(low), gpu::load<Chunk>(low + kChunkBytes),
                                  misalignment(chunk, kChunkBytes)));
      });
    }
    commit_copies();
    const int used_end = tiling_.first_tap + elements_ * kSize +
                         (job_.size.width - 1) * job_.source.channels * kSize;
    const int above = job_.size.height / 2 - top_;
    const bool fills = job_.border == Border::constant;
    if (begin > tiling_.first_tap || end < used_end ||
        (fills && (above > 0 || job_.source.height + above < rows))) {
      const int inside_end = fills ? lesser(job_.source.height + above, rows) : rows;
      const Rect inside{lesser(begin, used_end), fills ? greater(above, 0) : 0, end, inside_end};
      SUBTEXEL_NO_UNROLL
      for (int side = 0; side < 4; ++side)
        load_elements(origin, margin_of(inside, used_end, rows, side));
    }
    await_copies(0);
    sync_block();
  }

  /// Starts with a barrier.
  SUBTEXEL_DEVICE void store() const {
    using namespace gpu;
    sync_block();
    const Batch& target = job_.target;
    std::uint8_t* origin =
        target.origin(item_) + top_ * target.row_stride + left_ * target.element_size;
    const int bytes = elements_ * target.element_size;
    const int chunks = rows_ * tiling_.target_chunks.value();
    if (tiling_.target_aligned && misalignment(bytes, kChunkBytes) == 0) {
      const auto store_all = [&](auto piece) {
        walk_chunks(tiling_.target_chunks, {bytes, rows_}, origin, target.row_stride,
                    tiling_.target_offset, tiling_.target_pitch,
                    [](int offset, std::uint8_t* chunk) {
                      gpu::store(chunk, reinterpret<Chunk>(load_shared<decltype(piece)>(offset)));
                    });
      };
      return misalignment(tiling_.target_pitch, kChunkBytes) == 0 ? store_all(Chunk{})
                                                                  : store_all(Words{});
    }
    for (int index = thread_index(); index < chunks; index += block_threads()) {
      const auto [row, chunk] = tiling_.target_chunks.divide(index);
      std::uint8_t* line = origin + row * target.row_stride;
      const int byte = bytes_before_chunk(line) + chunk * kChunkBytes;
      if (byte + kChunkBytes > bytes) continue;
      gpu::store(line + unsigned(byte),
                 load_shared_unaligned(tiling_.target_offset + row * tiling_.target_pitch + byte));
    }
    SUBTEXEL_NO_UNROLL
    for (int row = warp_index(); row < rows_; row += block_threads() >> 5) {
      store_ends_by_warp(origin + row * target.row_stride,
                         tiling_.target_offset + row * tiling_.target_pitch, bytes);
    }
  }

 private:
  static constexpr int kSize = sizeof(T);

  struct Size {
    int width;
    int height;
  };

  // A chunk in shared memory that is aligned only to words.
  struct Words {
    std::uint32_t at[4];
  };

  // Calls visit(shared offset, address) for each chunk of a rectangle that is size.width bytes by
  // size.height rows. A thread stays in one column of chunks, so that each further chunk costs it
  // only two additions.
  template <class Byte, class Visit>
  static SUBTEXEL_DEVICE void walk_chunks(const gpu::Divisor& columns, Size size, Byte* first,
                                          std::int64_t stride, int offset, int pitch,
                                          const Visit& visit) {
    using namespace gpu;
    const int rows_at_once = greater(columns.divide(block_threads()).quotient, 1);
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < rows_at_once * columns.value();
         index += block_threads()) {
      const auto [row, column] = columns.divide(index);
      if (column * kChunkBytes >= size.width) continue;
      Byte* address = first + row * stride + unsigned(column * kChunkBytes);
      const int end = offset + size.height * pitch;
      SUBTEXEL_NO_UNROLL
      for (int place = offset + row * pitch + column * kChunkBytes; place < end;
           place += rows_at_once * pitch) {
        visit(place, address);
        address += rows_at_once * stride;
      }
    }
  }

  template <class Copy>
  SUBTEXEL_DEVICE void for_each_chunk(const std::uint8_t* first, int rows, int begin, int end,
                                      const Copy& copy) const {
    using namespace gpu;
    const int chunks = rows * tiling_.source_chunks.value();
    const int top = top_ - job_.size.height / 2;
    if (top >= 0 && top + rows <= job_.source.height && end - begin == tiling_.source_pitch) {
      return walk_chunks(tiling_.source_chunks, {tiling_.source_pitch, rows},
                         first + top * job_.source.row_stride, job_.source.row_stride, 0,
                         tiling_.source_pitch, copy);
    }
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < chunks; index += block_threads()) {
      const auto [row, chunk] = tiling_.source_chunks.divide(index);
      const int y = job_.row_at(top_, row);
      if (y < 0 || chunk * kChunkBytes < begin || chunk * kChunkBytes >= end) continue;
      copy(index * kChunkBytes, first + y * job_.source.row_stride + chunk * kChunkBytes);
    }
  }

  // The part of the shared tile that the chunks did not fill, in bytes and rows. Sides 0 to 3 are
  // left of, right of, above and below `inside`.
  [[nodiscard]] SUBTEXEL_DEVICE Rect margin_of(Rect inside, int used_end, int rows,
                                               int side) const {
    if (side == 0) return {tiling_.first_tap, 0, inside.left, rows};
    if (side == 1) return {greater(inside.right, tiling_.first_tap), 0, used_end, rows};
    if (side == 2) return {inside.left, 0, inside.right, inside.top};
    return {inside.left, inside.bottom, inside.right, rows};
  }

  SUBTEXEL_DEVICE void load_elements(const std::uint8_t* origin, Rect part) const {
    using namespace gpu;
    const int across = greater(part.right - part.left, 0) / kSize;
    const int channels = job_.source.channels;
    // The element index counts from the first tap of the row's first pixel. Adding 16 pixels keeps
    // it from being negative in the divisions below.
    const int first = left_ + (part.left - tiling_.first_tap) / kSize + kChunkBytes * channels;
    SUBTEXEL_NO_UNROLL
    for (int index = thread_index(); index < across * (part.bottom - part.top);
         index += block_threads()) {
      const int row = part.top + index / across;
      const int element = first + index % across;
      const int x = job_.column_at(element / channels - kChunkBytes, 0);
      const int y = job_.row_at(top_, row);
      const int c = element % channels;
      store_shared(row * tiling_.source_pitch + part.left + index % across * kSize,
                   (x | y) < 0 ? job_.fill_of<T>(c)
                               : gpu::load<T>(origin + y * job_.source.row_stride +
                                              (x * channels + c) * kSize));
    }
  }

  const TileLayout& tiling_;
  const StencilJob& job_;
  int item_;
  int left_;
  int top_;
  int elements_;
  int rows_;
};

/// A kernel whose threads each compute whole columns of a tile. It calls `Column::run(params,
/// source, target)` with the shared offsets of a column's first tap and first result.
/// `Column::Params` must have a member `tiles`, taken from a ColumnLaunch.
template <class Column>
struct ColumnKernel {
  static constexpr int kMaxThreads = kColumnThreads;
  static constexpr int kMinBlocks = Column::kMinBlocks;
  using Params = typename Column::Params;
  using AwaitsItself = void;

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using T = typename Column::Element;
    const TileLayout& tiling = params.tiles;
    const SharedTile<T> tile(tiling);
    tile.load();
    SUBTEXEL_NO_UNROLL
    for (int column = gpu::thread_index(); column < tile.elements(); column += kMaxThreads) {
      Column::run(params, tiling.first_tap + column * static_cast<int>(sizeof(T)),
                  tiling.target_offset + column * tiling.job.target.element_size);
    }
    tile.store();
  }
};

}  // namespace subtexel::detail::stencil
