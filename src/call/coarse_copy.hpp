// Makes the CoarseSource of an antialiased warp.
#pragma once

#include "call/runs.hpp"
#include "engines/gather/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// Whether an antialiased warp may have a large footprint outside the source, under a border that
/// wraps or mirrors. Such footprints read a shrunken copy, which bounds their samples.
bool needs_coarse_copy(const Run& run, const Coordinates& coordinates, const WarpOptions& options);

class CoarseCopy {
 public:
  CoarseCopy(ContextState& state, const Batch& source, const WarpOptions& options);

  /// The copy's `count` channels from `first` on, for the job that takes those channels.
  [[nodiscard]] CoarseSource channels(int first, int count) const;

 private:
  Box period_;
  Temporary images_;
  WarpOptions options_;
};

}  // namespace subtexel::detail
