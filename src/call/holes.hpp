// What the operations that take `invalid` share.
#pragma once

#include <optional>
#include <string_view>

#include "base/holes.hpp"
#include "call/runs.hpp"
#include "subtexel/resize.hpp"

namespace subtexel::detail {

/// Returns `fill`, or `invalid` if that is set, so that a constant border and padding are holes.
/// Throws Error if a source's type cannot hold `invalid`, or if `fill` or `alpha` conflicts with
/// it.
Fill fill_with_holes(std::string_view operation, Views sources, std::optional<double> invalid,
                     const Fill& fill, Alpha alpha = Alpha::none);

/// Throws Error for a filter with negative weights. `remedy` lists those that have none.
void check_filter_for_holes(std::string_view operation, Filter filter, std::string_view remedy);

}  // namespace subtexel::detail
