// What the operations that take `invalid` share.
#pragma once

#include <optional>
#include <string_view>

#include "base/holes.hpp"
#include "call/runs.hpp"
#include "subtexel/resize.hpp"

namespace subtexel::detail {

/// The fill of a call. With `invalid` that is a hole, so that whatever lies outside the image is
/// one. Throws Error for an `invalid` that a source cannot hold, and for options that go against
/// it.
Fill fill_with_holes(std::string_view operation, Views sources, std::optional<double> invalid,
                     const Fill& fill, Alpha alpha = Alpha::none);

/// Throws Error for a filter with negative weights. `remedy` lists those that have none.
void check_filter_for_holes(std::string_view operation, Filter filter, std::string_view remedy);

}  // namespace subtexel::detail
