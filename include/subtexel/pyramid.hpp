#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// Enough to take the longest side down to one pixel.
inline constexpr int kMaxPyramidLevels = 25;

/// Level 0 is the image itself. Each further one has half the sides, rounded up.
Shape pyramid_shape(Shape source, int level);

/// A Gaussian pyramid, from level 0 on, in the source's type: a pixel type or int16. Each level is
/// every other pixel of the one before, after a binomial blur of 5x5.
void pyramid(Context& context, const ImageView& source, std::span<const ImageView> levels);

/// `levels` holds level 0 of all sources, then level 1 of all, and so on.
void pyramid(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> levels);

}  // namespace subtexel
