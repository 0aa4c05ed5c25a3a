// Argument checks that the stereo operations share. Each throws Error.
#pragma once

#include "call/runs.hpp"

namespace subtexel::detail {

void check_between(std::string_view operation, std::string_view argument, double value, int least,
                   int most);

void check_odd_window(std::string_view operation, int window, int most);

/// The two have one shape and one pixel type, and are on the context's device.
void check_pair(std::string_view operation, const ContextState& state, const ImageView& left,
                const ImageView& right);

/// `target` is a float32 output of this shape, on the context's device.
void check_float_output(std::string_view operation, const ContextState& state,
                        const ImageView& target, Shape shape);

void check_apart(std::string_view operation, Views sources, Views targets);

}  // namespace subtexel::detail
