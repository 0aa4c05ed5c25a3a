#pragma once

#include <optional>

#include "engines/gather/gpu/kernels.hpp"

namespace subtexel::detail::gather {

/// Empty if the job needs the general kernel.
std::optional<DirectParams> plan_direct(const gpu::Limits& limits, const GatherJob& job);

}  // namespace subtexel::detail::gather
