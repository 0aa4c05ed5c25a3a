// The buffers that pass a stretch of an output row between the stages of the CPU gather.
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
  /// The index of a coordinate that is not finite, or too large to round (see kNear).
  static constexpr int kFar = -(1 << 30);

  int column[kStretch];  ///< of the first tap
  int row[kStretch];
  float across[kStretch];  ///< the fractional parts of x and y
  float down[kStretch];
};

struct alignas(64) Planes {
  float at[4][kStretch];
};

/// The address of each row of taps, for each point. The pixels there are packed, and it is safe to
/// read them in whole blocks of 16 bytes.
using TapRows = const std::uint8_t* [kMaxTaps][kStretch];

void sample_by_definition(const SampleSource& source, const std::uint8_t* origin, Point point,
                          float (&texel)[4]);

}  // namespace subtexel::detail
