// The driver of augment(). Round n takes the n-th step of every image, with a job for each kernel.
#pragma once

#include "call/runs.hpp"
#include "subtexel/augment.hpp"

namespace subtexel::detail {

/// Checks and applies the steps, of which there is one list for all images or one for each. The
/// caller has checked the views. A target may differ in size from its source only if its only step
/// is `affine`.
void augment_images(ContextState& state, Views sources, Views targets,
                    std::span<const std::vector<Step>> steps);

}  // namespace subtexel::detail
