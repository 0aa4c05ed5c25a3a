#pragma once

#include "engines/histogram/clahe.hpp"
#include "engines/histogram/job.hpp"

namespace subtexel::detail {

void count_on_cpu(ContextState& state, const HistogramJob& job);
void count_on_gpu(ContextState& state, const HistogramJob& job);

void bin_on_cpu(ContextState& state, const BinningJob& job);
void bin_on_gpu(ContextState& state, const BinningJob& job);

void tally_on_cpu(ContextState& state, const TallyJob& job);
void tally_on_gpu(ContextState& state, const TallyJob& job);

/// `counts` is indexed as [item][level], with all levels of the images' type.
void otsu_on_cpu(ContextState& state, const OtsuJob& job, const std::uint32_t* counts);
void otsu_on_gpu(ContextState& state, const OtsuJob& job, const std::uint32_t* counts);

void find_levels_on_cpu(ContextState& state, const FiniteRangeJob& job);
void find_levels_on_gpu(ContextState& state, const FiniteRangeJob& job);

/// `counts` is indexed as [item][tile][level].
void clahe_on_cpu(ContextState& state, const Clahe& clahe, const std::uint32_t* counts);
void clahe_on_gpu(ContextState& state, const Clahe& clahe, const std::uint32_t* counts);

}  // namespace subtexel::detail
