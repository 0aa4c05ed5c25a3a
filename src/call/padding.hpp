// The bars around a picture that does not fill its target.
#pragma once

#include <functional>
#include <vector>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// Appends the parts of `frame` that lie outside `picture`.
void add_bars(const Batch& frame, Rect picture, std::vector<Batch>& bars);

/// The bars have one type and any one number of channels. `bits_of_channel(c)` gives the
/// wide_element_bits() of channel c.
void fill_bars(ContextState& state, std::span<const Batch> bars,
               const std::function<std::uint64_t(int)>& bits_of_channel);

}  // namespace subtexel::detail
