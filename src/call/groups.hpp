// For operations whose working memory grows with the batch.
#pragma once

#include <algorithm>

#include "call/runs.hpp"
#include "runtime/portion.hpp"

namespace subtexel::detail {

/// Splits a run into groups whose working memory is at most 512 MiB and suits the budget, and calls
/// operation(group) for each. An image that needs more is a group of its own.
template <class Operation>
void for_each_group(ContextState& state, const Run& run, std::int64_t bytes_for_image,
                    const Operation& operation) {
  const int images = run.source.images;
  const int most = portion_of(state, images, bytes_for_image, 512 << 20);
  for (int first = 0; first < images; first += most)
    operation(sliced_images(run, first, std::min(most, images - first)));
}

}  // namespace subtexel::detail
