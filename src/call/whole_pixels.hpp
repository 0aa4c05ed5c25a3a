// Quarter turns, flips and shifts by whole pixels. Every filter gives the pixel itself at such a
// point, so these warps are copies from a view with other strides.
#pragma once

#include "call/runs.hpp"
#include "engines/gather/job.hpp"

namespace subtexel::detail {

/// Does the warp if it is such a copy, and says whether it was.
bool move_whole_pixels(ContextState& state, const Run& run, const Coordinates& coordinates,
                       const WarpOptions& options);

}  // namespace subtexel::detail
