#pragma once

#include <span>

#include "subtexel/context.hpp"
#include "subtexel/view.hpp"

namespace subtexel {

/// The type in which sums are taken: int64 for integers, and otherwise float64.
Type integral_type(Type source);

/// Target pixel (x, y) is the sum of the source's pixels left of x and above y, so the target has
/// one more column and row. It is float32 or float64, or for integers also int32 or int64.
void integral(Context& context, const ImageView& source, const ImageView& target);

void integral(Context& context, std::span<const ImageView> sources,
              std::span<const ImageView> targets);

}  // namespace subtexel
