// The arithmetic of Pillow's affine transform and box blur, for both devices.
#pragma once

#include <cmath>
#include <vector>

#include "engines/augment/job.hpp"

namespace subtexel::detail::augmenting {

struct Affine {
  enum class Method {
    stepped,  ///< nearest, in 16.16 fixed point
    indexed,  ///< nearest without turn or shear, by a table for each axis
    linear,
    cubic,
  };

  /// Appends any tables to `indices`: the source's column for each of the target's, and then the
  /// same for rows. An index is -1 outside the source.
  Affine(const StepEntry& entry, std::vector<int>& indices);

  Method method;
  double coefficients[6];
  /// The coefficients in 16.16 fixed point, for Method::stepped. The two offsets include the half
  /// pixel to the first pixel's centre.
  std::uint32_t steps[6];
  /// For Method::indexed, where this image's tables start in `indices`.
  int first_index;
  int fill[3];
};

SUBTEXEL_SHARED double interpolate(const double (&taps)[2], double fraction) {
  return taps[0] + (taps[1] - taps[0]) * fraction;
}

/// Keys's cubic with a = -1, in Pillow's order of operations.
SUBTEXEL_SHARED double interpolate(const double (&taps)[4], double fraction) {
  const double slope = -taps[0] + taps[2];
  const double square = 2 * (taps[0] - taps[1]) + taps[2] - taps[3];
  const double cube = -taps[0] + taps[1] - taps[2] + taps[3];
  return taps[1] + fraction * (slope + fraction * (square + fraction * cube));
}

/// The source columns and rows under one pixel of the target. They are clamped to the source, so
/// they can be read even if the point lies outside and `is_inside` is false.
template <int Taps>
struct TapPlaces {
  SUBTEXEL_SHARED TapPlaces(const Affine& affine, Shape source, int x, int y) {
    const double* m = affine.coefficients;
    const auto locate = [&](const double* row, int size, int(&taps)[Taps], double& fraction) {
      const double position = row[0] * (x + 0.5) + row[1] * (y + 0.5) + row[2];
      const double within = lesser<double>(greater(position, 0.0), size) - 0.5;
      const int before = static_cast<int>(within) - (within < 0 ? 1 : 0);
      fraction = within - before;
      SUBTEXEL_UNROLL
      for (int tap = 0; tap < Taps; ++tap)
        taps[tap] = lesser(greater(before + tap + 1 - Taps / 2, 0), size - 1);
      return (position >= 0) & (position < size);
    };
    is_inside = locate(m, source.width, columns, across) & locate(m + 3, source.height, rows, down);
  }

  int columns[Taps];
  int rows[Taps];
  double across;  ///< the point's distance from the tap before it, from 0 to 1
  double down;
  bool is_inside;
};

/// Interpolates along each row of taps and then down, and truncates to 0..255. `level(row, column)`
/// reads the tap with those indices in a TapPlaces.
template <int Taps, class Level>
SUBTEXEL_SHARED int interpolated(double across, double down, const Level& level) {
  double of_rows[Taps];
  SUBTEXEL_UNROLL
  for (int row = 0; row < Taps; ++row) {
    double taps[Taps];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < Taps; ++tap) taps[tap] = level(row, tap);
    of_rows[row] = interpolate(taps, across);
  }
  return lesser(greater(static_cast<int>(interpolate(of_rows, down)), 0), 255);
}

/// The source's column (axis 0) or row for the pixel (x, y) of Method::stepped.
SUBTEXEL_SHARED int stepped(const Affine& affine, int axis, int x, int y) {
  const std::uint32_t* steps = affine.steps + 3 * axis;
  return static_cast<int>(steps[0] * unsigned(x) + steps[1] * unsigned(y) + steps[2]) >> 16;
}

/// One pass of a box filter with a fractional radius. The taps within the whole `radius` have full
/// weight, and the next tap on each side has a part of it. The border is replicated.
struct BoxPass {
  explicit BoxPass(const StepEntry& entry);

  /// `inner` is the sum of the taps within the radius, and `ends` the sum of the two next to them.
  [[nodiscard]] SUBTEXEL_SHARED std::uint8_t mean(std::uint32_t inner, std::uint32_t ends) const {
    return static_cast<std::uint8_t>((inner * inner_weight + ends * end_weight + (1 << 23)) >> 24);
  }

  bool is_vertical;
  int radius;
  std::uint32_t inner_weight;  ///< both weights are in units of 2^-24
  std::uint32_t end_weight;
};

}  // namespace subtexel::detail::augmenting
