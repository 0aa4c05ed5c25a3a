// Tables and tiles for the general kernels, which a cached plan and a list both need.
#pragma once

#include "engines/separable/gpu/general.hpp"

namespace subtexel::detail::general {

/// Adds the weights of recipe.x or recipe.y, for any method.
AxisPlace stage_axis(PackedArrays& table, const Recipe& recipe, const Axis& axis);

/// The fastest that can read this route.
SourceKind source_kind_of(const Route& route, const Load& load);

/// Sets the tiles and the grid for pictures of up to `size`, made much as by `recipe`.
void choose_tiles(const Recipe& recipe, Shape size, Params& params);

void launch_method(gpu::Queue& queue, Method method, const Params& params);

}  // namespace subtexel::detail::general
