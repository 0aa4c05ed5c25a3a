// Which vector instructions the CPU kernels use. Highway picks the best at run time.
#pragma once

#include <string_view>
#include <vector>

namespace subtexel::simd {

/// The names of the targets that were compiled and that this CPU runs, best first.
std::vector<std::string_view> available_targets();

std::string_view current_target();

/// Makes the whole process use the target `name`. Throws Error unless it is available.
void select_target(std::string_view name);

/// Selects $SUBTEXEL_CPU_TARGET, if that is set. Only the first call has an effect.
void apply_target_limit();

}  // namespace subtexel::simd
