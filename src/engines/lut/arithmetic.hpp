// The definition of interpolated look-ups, for one pixel. See docs/luts.md.
#pragma once

#include <cmath>

#include "base/integers.hpp"
#include "subtexel/lut.hpp"

namespace subtexel::detail {

/// Maps an input onto a table's points, which lie at 0, 1, ..., `last`.
struct TableAxis {
  float scale = 0;
  float offset = 0;
  float last = 0;
};

/// A position between points `index` and `index` + 1 of an axis. At the last point the fraction is
/// 0, and tables end in finite padding, so the next point can be read without clamping its index.
struct TablePosition {
  int index;
  float fraction;
};

/// NaN goes to the first point.
SUBTEXEL_SHARED TablePosition position_on(const TableAxis& axis, float input) {
  const float free = fmaf(input, axis.scale, axis.offset);
  const float clamped = fminf(free > 0 ? free : 0, axis.last);
  const int index = static_cast<int>(clamped);
  return {index, clamped - static_cast<float>(index)};
}

/// A point of a 3-D table, which moves in one access.
struct alignas(16) LatticePoint {
  float at[4];
};

/// A 1-D table: one curve for each of red, green and blue.
struct Curves {
  const float* values = nullptr;  ///< null if there is no such table
  int stride = 0;                 ///< from one curve to the next
  TableAxis axes[3];
};

/// A 3-D table.
struct Lattice {
  const LatticePoint* points = nullptr;  ///< null if there is no such table
  /// The index distance to the next point along red, green and blue. All three are odd, which
  /// SharedLattice::mix_cell() on the GPU relies on.
  int steps[3] = {};
  TableAxis axes[3];
};

/// A Lut for one element type. The result of the last table, times `gain`, is in that type's units.
struct LutTables {
  Curves curves;
  Lattice lattice;
  float gain = 1;
};

/// The number of channels that a Lut changes. A further channel is alpha, and is copied.
SUBTEXEL_SHARED constexpr int colours_in(int channels) { return channels < 3 ? 1 : 3; }

SUBTEXEL_SHARED float mix(float from, float to, float fraction) {
  return fmaf(fraction, to - from, from);
}

/// `fetch(index)` gives an entry of `curves.values`.
template <class Fetch>
SUBTEXEL_SHARED float follow_curve(const Curves& curves, int channel, float input,
                                   const Fetch& fetch) {
  const TablePosition at = position_on(curves.axes[channel], input);
  const int index = channel * curves.stride + at.index;
  return mix(fetch(index), fetch(index + 1), at.fraction);
}

/// The cube of 8 points around an input.
struct Cell {
  int corner;  ///< the index of the lowest point
  float red;
  float green;
  float blue;
};

SUBTEXEL_SHARED Cell cell_of(const Lattice& lattice, const float (&input)[3]) {
  const TablePosition red = position_on(lattice.axes[0], input[0]);
  const TablePosition green = position_on(lattice.axes[1], input[1]);
  const TablePosition blue = position_on(lattice.axes[2], input[2]);
  return {red.index + green.index * lattice.steps[1] + blue.index * lattice.steps[2], red.fraction,
          green.fraction, blue.fraction};
}

SUBTEXEL_SHARED LatticePoint mix(const LatticePoint& from, const LatticePoint& to, float fraction) {
  return {{mix(from.at[0], to.at[0], fraction), mix(from.at[1], to.at[1], fraction),
           mix(from.at[2], to.at[2], fraction), 0}};
}

/// Along red, then green, then blue. `fetch(index)` gives a point.
template <class Fetch>
SUBTEXEL_SHARED LatticePoint trilinear(const Lattice& lattice, const Cell& cell,
                                       const Fetch& fetch) {
  LatticePoint faces[2];
  for (int side = 0; side < 2; ++side) {
    const int low = cell.corner + side * lattice.steps[2];
    const int high = low + lattice.steps[1];
    faces[side] = mix(mix(fetch(low), fetch(low + 1), cell.red),
                      mix(fetch(high), fetch(high + 1), cell.red), cell.green);
  }
  return mix(faces[0], faces[1], cell.blue);
}

/// Walks from the lowest corner to the highest along the axes, in order of falling fraction. Of
/// equal fractions, red goes first and blue last.
template <class Fetch>
SUBTEXEL_SHARED LatticePoint tetrahedral(const Lattice& lattice, const Cell& cell,
                                         const Fetch& fetch) {
  const float upper = fmaxf(cell.red, cell.green);
  const float lower = fminf(cell.red, cell.green);
  const float fractions[3] = {fmaxf(upper, cell.blue), fmaxf(lower, fminf(upper, cell.blue)),
                              fminf(lower, cell.blue)};
  const bool green_leads = cell.green > cell.red;
  const int first = cell.blue > upper ? lattice.steps[2] : (green_leads ? lattice.steps[1] : 1);
  const int last = cell.blue > lower ? (green_leads ? 1 : lattice.steps[1]) : lattice.steps[2];
  const int highest = cell.corner + 1 + lattice.steps[1] + lattice.steps[2];
  const LatticePoint path[4] = {fetch(cell.corner), fetch(cell.corner + first),
                                fetch(highest - last), fetch(highest)};
  LatticePoint sum = path[0];
  for (int leg = 0; leg < 3; ++leg) {
    for (int c = 0; c < 3; ++c) {
      sum.at[c] = fmaf(fractions[leg], path[leg + 1].at[c] - path[leg].at[c], sum.at[c]);
    }
  }
  return sum;
}

template <class Fetch>
SUBTEXEL_SHARED LatticePoint interpolate(const Lattice& lattice, LutFilter filter,
                                         const float (&input)[3], const Fetch& fetch) {
  const Cell cell = cell_of(lattice, input);
  return filter == LutFilter::linear ? trilinear(lattice, cell, fetch)
                                     : tetrahedral(lattice, cell, fetch);
}

}  // namespace subtexel::detail
