// Kernels take at most 4 channels, side by side. These split the images that have more, or that
// keep each channel in a plane.
#pragma once

#include "call/runs.hpp"

namespace subtexel::detail {

/// Whether to process the channels one at a time, provided that they are independent.
inline bool goes_by_planes(const Batch& source) { return source.channels > 4 || is_planar(source); }

/// Makes each channel an item of its own, so that all channels still share a launch.
inline Run split_channels(const Run& run) {
  return {split_channels(run.source), split_channels(run.target)};
}

/// `count` channels, from `first` on, for work that differs between channels.
inline Run sliced_channels(const Run& run, int first, int count = 1) {
  return {sliced_channels(run.source, first, count), sliced_channels(run.target, first, count)};
}

}  // namespace subtexel::detail
