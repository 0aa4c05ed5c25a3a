// Turns the spans of views that operations take into the batches that kernels take.
#pragma once

#include <span>
#include <string_view>

#include "base/batch.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

using Views = std::span<const ImageView>;

/// The longest stretch of pairs, from a given one on, that is evenly spaced and of one geometry.
struct Run {
  Batch source;
  Batch target;
};

Run run_at(Views sources, Views targets, std::size_t first);

/// Throws Error unless they are equal.
void check_counts(std::string_view operation, std::size_t inputs, std::size_t outputs);

/// Throws Error unless there is one valid output for each input.
void check_outputs_of_any_type(std::string_view operation, Views sources, Views targets);

/// The same, and all are of the four pixel types.
void check_outputs(std::string_view operation, Views sources, Views targets);

/// Throws Error unless every view is on `expected`. `role` is "input" or "output".
void check_device(std::string_view operation, const ContextState& state, std::string_view role,
                  Views views, Device expected);

/// Whether pixels must go up to a context's GPU, or come down from it.
struct Crossing {
  bool up;
  bool down;
};

/// Throws Error unless each side is on one device, and at least one is on the context's.
Crossing check_crossing(std::string_view operation, const ContextState& state, Views sources,
                        Views targets);

/// Whether the address range of any source meets that of any target.
bool may_overlap(Views sources, Views targets);

}  // namespace subtexel::detail
