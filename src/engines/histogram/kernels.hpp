#pragma once

#include "engines/histogram/job.hpp"

namespace subtexel::detail {

void count_on_cpu(ContextState& state, const HistogramJob& job);
void count_on_gpu(ContextState& state, const HistogramJob& job);

}  // namespace subtexel::detail
