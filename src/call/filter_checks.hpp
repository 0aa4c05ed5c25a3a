// Argument checks that every filter shares. Each throws Error.
#pragma once

#include "call/filtering.hpp"

namespace subtexel::detail {

/// One valid output for each input, all on the context's device, and inputs that filters take.
void check_filter_views(std::string_view operation, const ContextState& state, Views sources,
                        Views targets);

enum class TargetType { same, any };

/// check_filter_views(), targets of their sources' shapes, and surroundings that suit the sources.
void check_filter(std::string_view operation, const ContextState& state, Views sources,
                  Views targets, const Surroundings& surroundings, TargetType target_type);

/// Both sides are 1 to `most`.
void check_window(std::string_view operation, Window size, int most = kMaxWindowSide);

/// check_window(), and both sides are odd.
void check_odd_window(std::string_view operation, Window size, int most = kMaxWindowSide);

}  // namespace subtexel::detail
