// Limits of options that the library, the command and the Python module all check.
#pragma once

namespace subtexel::detail {

inline constexpr int kMaxBilateralSide = 255;
inline constexpr int kMaxBins = 1 << 16;
inline constexpr int kMaxFootprintSide = 1023;
/// Enough to take a side of kMaxSide down to one pixel.
inline constexpr int kMaxPyramidLevels = 25;

}  // namespace subtexel::detail
