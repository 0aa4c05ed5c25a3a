// Makes the CoarseSource of an antialiased warp.
#pragma once

#include "call/runs.hpp"
#include "engines/gather/job.hpp"
#include "runtime/scratch.hpp"

namespace subtexel::detail {

/// False if no footprint can be both large and outside the source, in a border that repeats it.
bool needs_coarse_copy(const Run& run, const Coordinates& coordinates, const WarpOptions& options);

class CoarseCopy {
 public:
  CoarseCopy(ContextState& state, const Batch& source, const WarpOptions& options);

  /// For the job that has `count` channels, from `first` on.
  [[nodiscard]] CoarseSource channels(int first, int count) const;

 private:
  Box period_;
  Temporary images_;
  WarpOptions options_;
};

}  // namespace subtexel::detail
