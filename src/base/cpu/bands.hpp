#pragma once

#include "base/store.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Writes a band of `target` from the same rows of `resized`, which has one image, in packed pixels
/// or packed planes. `ends` picks and normalises its channels.
void finish_band(const Batch& resized, const Ends& ends, const Batch& target, const Band& band,
                 Arena& arena);

}  // namespace subtexel::detail
