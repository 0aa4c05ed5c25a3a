// Images that go with a call's sources, such as masks and guides: one for all, or one for each.
#pragma once

#include <functional>
#include <string_view>

#include "call/runs.hpp"

namespace subtexel::detail {

/// There is one of the `things`, such as "matrices", or one for each source.
void check_one_or_each(std::string_view operation, std::string_view things, std::size_t count,
                       Views sources);

/// Throws Error unless there are no companions, one for all sources or one for each. They must have
/// their sources' sizes and device, and not overlap the targets. `role` names them in messages,
/// such as "mask".
void check_companions(std::string_view operation, const ContextState& state, std::string_view role,
                      Views companions, Views sources, Views targets);

/// As for_each_run(), but `operation` also gets a batch of the run's companions. Its `data` is null
/// if there are none.
void for_each_run_with(ContextState& state, Views sources, Views targets, Views companions,
                       const std::function<void(const Run&, const Batch&)>& operation);

}  // namespace subtexel::detail
