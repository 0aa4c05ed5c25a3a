// Images that go with a call's sources, such as masks and guides: one for all, or one for each.
#pragma once

#include <functional>
#include <string_view>

#include "call/runs.hpp"

namespace subtexel::detail {

/// Throws Error unless there are none, or they have their sources' sizes and device and lie apart
/// from the targets. `role` is such as "mask".
void check_companions(std::string_view operation, const ContextState& state, std::string_view role,
                      Views companions, Views sources, Views targets);

/// for_each_run(), whose operation also gets the run's companions. Without any, their data is null.
void for_each_run_with(ContextState& state, Views sources, Views targets, Views companions,
                       const std::function<void(const Run&, const Batch&)>& operation);

}  // namespace subtexel::detail
