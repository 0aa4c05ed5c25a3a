#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// The shape of one level, from 0 to 24. Level 0 has the source's shape, and
/// each further level has half the sides of the one before, rounded up.
Shape pyramid_shape(Shape source, int level);

/// Builds a Gaussian pyramid. Level 0 is a copy of the source, and each further level is every
/// other pixel of the one before, after a 5x5 binomial blur. levels[n] has the shape
/// pyramid_shape(source.shape(), n) and the source's type, which is a pixel type or int16.
void pyramid(Context& context, const ImageView& source, std::span<const ImageView> levels);

/// `levels` holds level 0 of all sources, then level 1 of all, and so on.
void pyramid(Context& context, std::span<const ImageView> sources,
             std::span<const ImageView> levels);

}  // namespace subtexel
