// What the stages of the CPU gather hand on, for a stretch of an output row.
#pragma once

#include "engines/gather/job.hpp"

namespace subtexel::detail {

inline constexpr int kStretch = 128;
inline constexpr int kMaxTaps = 6;

struct alignas(64) StretchPoints {
  double x[kStretch];
  double y[kStretch];
};

struct alignas(64) Positions {
  /// For a point that is not near.
  static constexpr int kFar = -(1 << 30);

  int column[kStretch];  ///< of the first tap
  int row[kStretch];
  float across[kStretch];  ///< the fraction
  float down[kStretch];
};

struct alignas(64) Planes {
  float at[4][kStretch];
};

/// For each row of taps and each point, packed pixels that may be read in whole blocks of 16 bytes.
using TapRows = const std::uint8_t* [kMaxTaps][kStretch];

void sample_by_definition(const SampleSource& source, const std::uint8_t* origin, Point point,
                          float (&texel)[4]);

}  // namespace subtexel::detail
