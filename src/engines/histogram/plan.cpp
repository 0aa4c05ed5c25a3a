#include "engines/histogram/kernels.hpp"

namespace subtexel::detail {

void run_job(ContextState& state, const HistogramJob& job) {
  (state.on_gpu() ? count_on_gpu : count_on_cpu)(state, job);
}

}  // namespace subtexel::detail
