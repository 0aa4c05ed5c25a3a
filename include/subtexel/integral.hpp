#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// The type in which sums are taken: int64 for integers, and otherwise float64.
Type integral_type(Type source);

/// Computes a summed-area table of each channel. Target pixel (x, y) is the sum of the source's
/// pixels left of x and above y, so the target has one more column and one more row. The source has
/// a pixel type or int16. The target is float32 or float64, or for an integer source also int32 or
/// int64.
void integral(Context& context, const ImageView& source, const ImageView& target);

void integral(Context& context, std::span<const ImageView> sources,
              std::span<const ImageView> targets);

}  // namespace subtexel
