#include "engines/regions/kernels.hpp"

namespace subtexel::detail {

void run_job(ContextState& state, const MembersJob& job) {
  (state.on_gpu() ? find_members_on_gpu : find_members_on_cpu)(state, job);
}

void run_job(ContextState& state, const LabelJob& job) {
  (state.on_gpu() ? label_on_gpu : label_on_cpu)(state, job);
}

void run_job(ContextState& state, const SieveJob& job) {
  (state.on_gpu() ? sieve_on_gpu : sieve_on_cpu)(state, job);
}

void run_job(ContextState& state, const PaintJob& job) {
  (state.on_gpu() ? paint_on_gpu : paint_on_cpu)(state, job);
}

void run_job(ContextState& state, const LastLabelJob& job) {
  (state.on_gpu() ? find_last_label_on_gpu : find_last_label_on_cpu)(state, job);
}

void run_job(ContextState& state, const MeasureJob& job) {
  (state.on_gpu() ? measure_on_gpu : measure_on_cpu)(state, job);
}

}  // namespace subtexel::detail
