// Tiles of a batch on a one-dimensional grid, which has no limit of 65,535 on rows or images.
#pragma once

#include <bit>

#include "base/batch.hpp"
#include "gpu/builtins.hpp"
#include "gpu/queue.hpp"

namespace subtexel::gpu {

/// Division by a number known at launch, as a multiplication; exact for dividends below 2^31.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int value)
      : value_(static_cast<unsigned>(value)),
        shift_(31 + static_cast<unsigned>(std::bit_width(value_ - 1))),
        reciprocal_(static_cast<unsigned>(detail::divide_up(std::uint64_t{1} << shift_, value_))) {}

  struct Result {
    int quotient;
    int remainder;
  };

  [[nodiscard]] SUBTEXEL_SHARED int value() const { return static_cast<int>(value_); }

  [[nodiscard]] SUBTEXEL_SHARED Result divide(int dividend) const {
    const auto quotient =
        static_cast<int>(std::uint64_t{static_cast<unsigned>(dividend)} * reciprocal_ >> shift_);
    return {quotient, dividend - quotient * value()};
  }

 private:
  unsigned value_ = 1;
  unsigned shift_ = 0;
  unsigned reciprocal_ = 1;
};

struct Tile {
  int column;
  int row;
  int item;
};

/// Gives each tile a block, in row-major order, so that neighbouring tiles run at about the same
/// time and share their reads in L2.
struct TileGrid {
  Divisor columns;
  Divisor rows;

  [[nodiscard]] std::int64_t blocks(std::int64_t items) const {
    return items * columns.value() * rows.value();
  }

  [[nodiscard]] SUBTEXEL_DEVICE Tile tile() const { return tile(static_cast<int>(block_index())); }

  [[nodiscard]] SUBTEXEL_DEVICE Tile tile(int block) const {
    const auto [line, column] = columns.divide(block);
    const auto [item, row] = rows.divide(line);
    return {column, row, item};
  }
};

/// A thread for each pixel of a batch, for kernels that share nothing between threads.
class PixelGrid {
 public:
  static constexpr int kThreads = 256;

  PixelGrid() = default;
  explicit PixelGrid(const detail::Batch& batch)
      : width_(batch.width),
        height_(batch.height),
        tile_width_(detail::lesser(batch.height < 4 ? kThreads : kThreads / 4,
                                   static_cast<int>(std::bit_ceil(unsigned(width_))))),
        tile_height_(kThreads / tile_width_.value()),
        tiles_{Divisor(detail::divide_up(width_, tile_width_.value())),
               Divisor(detail::divide_up(height_, tile_height_))},
        items_(batch.count()) {}

  [[nodiscard]] LaunchShape shape() const { return {tiles_.blocks(items_), kThreads}; }

  /// Sets `pixel` to this thread's column, row and item. Returns false if that is outside the
  /// image.
  SUBTEXEL_DEVICE bool find(Tile& pixel) const {
    return find(pixel, static_cast<int>(block_index()));
  }

  /// As above, for a grid that is only part of a launch. `block` is the index within this grid.
  SUBTEXEL_DEVICE bool find(Tile& pixel, int block) const {
    const Tile tile = tiles_.tile(block);
    const auto [row, column] = tile_width_.divide(thread_index());
    pixel = {tile.column * tile_width_.value() + column, tile.row * tile_height_ + row, tile.item};
    return pixel.column < width_ && pixel.row < height_;
  }

 private:
  int width_ = 0;
  int height_ = 0;
  Divisor tile_width_;
  int tile_height_ = 0;
  TileGrid tiles_;
  std::int64_t items_ = 0;
};

SUBTEXEL_DEVICE std::uint8_t* address_of(const detail::Batch& batch, const Tile& pixel) {
  return batch.origin(pixel.item) + pixel.row * batch.row_stride +
         pixel.column * batch.pixel_stride;
}

}  // namespace subtexel::gpu
