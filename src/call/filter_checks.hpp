// Argument checks that every filter shares. Each throws Error.
#pragma once

#include "call/filtering.hpp"

namespace subtexel::detail {

/// Requires one valid output for each input, all views on the context's device, and inputs of a
/// type in TypeSet::filter.
void check_filter_views(std::string_view operation, const ContextState& state, Views sources,
                        Views targets);

enum class TargetType { same, any };

/// As check_filter_views(), and also requires that each target has its source's shape, and that the
/// window, fill and alpha suit the sources.
void check_filter(std::string_view operation, const ContextState& state, Views sources,
                  Views targets, const Surroundings& surroundings, TargetType target_type);

/// Both sides are 1 to `most`.
void check_window(std::string_view operation, Window size, int most = kMaxWindowSide);

/// check_window(), and both sides are odd.
void check_odd_window(std::string_view operation, Window size, int most = kMaxWindowSide);

}  // namespace subtexel::detail
