// Checks of a call's images: their number, their devices and their memory. Each throws Error unless
// the condition in its comment holds.
#pragma once

#include <string_view>

#include "base/checks.hpp"
#include "call/overlap.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

/// `view` is writable, and no two of its elements share memory.
void check_output(std::string_view operation, const ImageView& view);

/// No two of the outputs share memory. They may interleave.
void check_distinct(std::string_view operation, Views targets);

/// There is one output for each input.
void check_counts(std::string_view operation, std::size_t inputs, std::size_t outputs);

/// There is one output for each input, and all are valid and distinct.
void check_outputs_of_any_type(std::string_view operation, Views sources, Views targets);

/// check_outputs_of_any_type() passes, and all views have one of the four pixel types.
void check_outputs(std::string_view operation, Views sources, Views targets);

/// Every view is on `expected`. `role` is "input" or "output".
void check_device(std::string_view operation, const ContextState& state, std::string_view role,
                  Views views, Device expected);

/// check_outputs_of_any_type(), and both sides are on the context's device.
void check_views(std::string_view operation, const ContextState& state, Views sources,
                 Views targets);

/// Whether pixels must go up to a context's GPU, or come down from it.
struct Crossing {
  bool up;
  bool down;
};

/// All sources are on one device, and so are all targets. With a CUDA context, one of the two may
/// be the host, and the result says which.
Crossing check_crossing(std::string_view operation, const ContextState& state, Views sources,
                        Views targets);

/// No CUDA graph is being captured. A captured upload would read the host's memory when the graph
/// runs, long after this call.
void check_may_upload(const ContextState& state, std::string_view what);

/// The output has the input's shape and type.
void check_alike(std::string_view operation, const ImageView& source, const ImageView& target,
                 std::string_view remedy = "make them equal");

void check_output_type(std::string_view operation, const ImageView& target, Type type);
void check_output_shape(std::string_view operation, const ImageView& target, Shape shape);

/// `target` is a float32 output of this shape, on the context's device.
void check_float_output(std::string_view operation, const ContextState& state,
                        const ImageView& target, Shape shape);

/// No target's address range meets a source's.
void check_apart(std::string_view operation, Views sources, Views targets);

}  // namespace subtexel::detail
