#pragma once

#include <array>

#include "engines/augment/colours.hpp"
#include "engines/augment/windows.hpp"

namespace subtexel::detail::augmenting {

using Table = std::array<std::uint8_t, kLevels>;

/// The new value of each level, for a step whose kernel is StepKernel::levels.
Table table_of(const Step& step);

void augment_on_cpu(ContextState& state, const AugmentJob& job);

void change_pixels_on_gpu(ContextState& state, const AugmentJob& job);
void sharpen_on_gpu(ContextState& state, const AugmentJob& job);
void transform_on_gpu(ContextState& state, const AugmentJob& job);
void blur_on_gpu(ContextState& state, const AugmentJob& job);

}  // namespace subtexel::detail::augmenting
