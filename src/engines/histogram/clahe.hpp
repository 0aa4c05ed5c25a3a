// Zuiderveld's contrast-limited adaptive histogram equalisation. Each tile gets a curve from its
// clipped histogram, and a pixel blends the curves of the four tiles whose centres are around it.
// The rectangle between four such centres is a cell.
#pragma once

#include "engines/histogram/levels.hpp"

namespace subtexel::detail {

/// The cell that a column or row lies in, and its fraction of the way across that cell.
struct CellPosition {
  int cell;
  float fraction;
};

struct ClaheAxis {
  [[nodiscard]] SUBTEXEL_SHARED CellPosition position(int pixel) const {
    const float from_centre = static_cast<float>(pixel) * tiles_per_pixel - 0.5F;
    const float whole = floorf(from_centre);
    return {lesser(greater(static_cast<int>(whole) + 1, 0), tiles), from_centre - whole};
  }

  /// The tile at a cell's near (0) or far (1) side. The outer cells have one tile at both.
  [[nodiscard]] SUBTEXEL_SHARED int tile_at(int cell, int side) const {
    return lesser(greater(cell - 1 + side, 0), tiles - 1);
  }

  int tiles;
  float tiles_per_pixel;
};

/// Gives what was clipped from a histogram back to its levels, as evenly as whole counts allow.
struct Redistribution {
  SUBTEXEL_SHARED Redistribution(std::uint32_t clipped, int levels)
      : each(clipped / unsigned(levels)),
        rest(clipped % unsigned(levels)),
        step(unsigned(levels) / greater(rest, 1U)) {}

  /// The total that is given back to the levels 0 to `level`.
  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t up_to(int level) const {
    return each * unsigned(level + 1) + lesser(rest, unsigned(level) / step + 1);
  }

  std::uint32_t each;
  std::uint32_t rest;
  std::uint32_t step;  ///< every step-th level gets one more, until `rest` is used up
};

/// The parameters of one call, and the layout of its curves. For uint16, `curves` has 65,536 values
/// for each tile. For bytes, it has 256 words for each cell. A word holds one level's values on the
/// curves at the cell's four corners, so a pixel needs only one load.
struct Clahe {
  [[nodiscard]] SUBTEXEL_SHARED int tiles() const { return across.tiles * down.tiles; }

  [[nodiscard]] std::int64_t curve_bytes() const {
    const std::int64_t cells = std::int64_t{across.tiles + 1} * (down.tiles + 1);
    return source.count() * levels_in(source) *
           (source.element_size == 1 ? 4 * cells : 2 * std::int64_t{tiles()});
  }

  /// For bytes, the curves of one row of cells.
  [[nodiscard]] SUBTEXEL_SHARED std::uint32_t* cell_row(int item, int row) const {
    return static_cast<std::uint32_t*>(curves) +
           (std::int64_t{item} * (down.tiles + 1) + row) * (across.tiles + 1) * kLevels;
  }

  [[nodiscard]] SUBTEXEL_SHARED std::uint16_t* deep_curve(int item, int column, int row) const {
    return static_cast<std::uint16_t*>(curves) +
           (((std::int64_t{item} * down.tiles + row) * across.tiles + column) << 16);
  }

  /// For uint16, the curve at a corner of a cell. Corners 0 and 1 are at the top, from the left.
  [[nodiscard]] SUBTEXEL_SHARED const std::uint16_t* deep_corner(int item, int column, int row,
                                                                 int corner) const {
    return deep_curve(item, across.tile_at(column, corner % 2), down.tile_at(row, corner / 2));
  }

  /// Stores one level of the curve of the tile in column tile.x and row tile.y. `pixels` is the
  /// cumulative count up to and including `level`, after clipping and redistribution.
  SUBTEXEL_SHARED void set_curve(PixelIndex tile, int level, std::uint32_t pixels) const {
    const float value = static_cast<float>(pixels) * levels_per_pixel;
    if (source.element_size == 2) {
      deep_curve(tile.item, tile.x, tile.y)[level] = from_float<std::uint16_t>(value);
      return;
    }
    // Tries the four corners of each of the four cells around the tile's centre. At the image's
    // edge, one tile serves several corners of a cell.
    for (int corner = 0; corner < 16; ++corner) {
      const int row = tile.y + corner / 8;
      const int column = tile.x + corner / 4 % 2;
      if (down.tile_at(row, corner / 2 % 2) != tile.y ||
          across.tile_at(column, corner % 2) != tile.x) {
        continue;
      }
      std::uint32_t* word = cell_row(tile.item, row) + column * kLevels + level;
      reinterpret_cast<std::uint8_t*>(word)[corner % 4] = from_float<std::uint8_t>(value);
    }
  }

  /// Bilinear interpolation between `corner(0)` to `corner(3)`, which are in row-major order.
  template <class Corner>
  static SUBTEXEL_SHARED float blend(float right, float below, const Corner& corner) {
    const float left = 1 - right;
    return (corner(0) * left + corner(1) * right) * (1 - below) +
           (corner(2) * left + corner(3) * right) * below;
  }

  Batch source;
  Batch target;
  ClaheAxis across;
  ClaheAxis down;
  std::uint32_t limit;  ///< a level's count is clipped to this
  float levels_per_pixel;
  void* curves;
};

}  // namespace subtexel::detail
