// Gives each Gaussian blur to the engine that suits it.
#pragma once

#include "call/filtering.hpp"

namespace subtexel::detail {

/// `surroundings.size` is the Gaussian's window.
void blur_run(ContextState& state, const Run& run, const Surroundings& surroundings,
              GaussianSigmas sigmas);

/// Each image gets what blur_run() would give it, except that a window of one pixel copies. On a
/// GPU, the number of launches does not grow with the images. `surroundings.size` is not used.
void blur_each_image(ContextState& state, const Run& run, Surroundings surroundings,
                     std::span<const ImageGaussian> gaussians);

}  // namespace subtexel::detail
