// The separable engine.
#pragma once

#include "core/batch.hpp"
#include "core/context_state.hpp"
#include "separable/recipe.hpp"

namespace subtexel::detail {

/// The batches have 1 to 4 channels, are on the context's device, and do not overlap.
void resize_batch(ContextState& state, const Recipe& recipe, const Batch& source,
                  const Batch& target);

}  // namespace subtexel::detail
