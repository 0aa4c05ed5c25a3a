// Each filter on each device.
#pragma once

#include "engines/stencil/job.hpp"
#include "engines/stencil/reductions.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

void weigh_separably_on_cpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights);
void weigh_separably_on_gpu(ContextState& state, const StencilJob& job,
                            const SeparableWeights& weights);

/// `weights` has one entry for all images, or one for each. Weights that are shorter than the job's
/// window are centred in it.
void weigh_each_image_on_gpu(ContextState& state, const StencilJob& job,
                             std::span<const SeparableWeights> weights);

/// `weights` are row by row, but are applied column by column.
void correlate_on_cpu(ContextState& state, const StencilJob& job, std::span<const float> weights);
void correlate_on_gpu(ContextState& state, const StencilJob& job, std::span<const float> weights);

void reduce_on_cpu(ContextState& state, const StencilJob& job, Reduction reduction);
void reduce_on_gpu(ContextState& state, const StencilJob& job, Reduction reduction);

void sobel_on_cpu(ContextState& state, const StencilJob& job, Gradient output);
void sobel_on_gpu(ContextState& state, const StencilJob& job, Gradient output);

/// For squares of 3, 5 and 7, and on a GPU for bytes in squares of 9.
void small_median_on_cpu(ContextState& state, const StencilJob& job);
void small_median_on_gpu(ContextState& state, const StencilJob& job);

/// For bytes, in windows whose area fits int16.
void byte_median_on_cpu(ContextState& state, const StencilJob& job);

void any_median_on_cpu(ContextState& state, const StencilJob& job);
void any_median_on_gpu(ContextState& state, const StencilJob& job);

void valid_median_on_cpu(ContextState& state, const StencilJob& job, Hole hole);
void valid_median_on_gpu(ContextState& state, const StencilJob& job, Hole hole);

void footprint_on_cpu(ContextState& state, const StencilJob& job, const FootprintExtreme& filter);
void footprint_on_gpu(ContextState& state, const StencilJob& job, const FootprintExtreme& filter);

void bilateral_on_cpu(ContextState& state, const StencilJob& job, const Bilateral& filter);
void bilateral_on_gpu(ContextState& state, const StencilJob& job, const Bilateral& filter);

void find_edges_on_cpu(ContextState& state, const StencilJob& job, const Edges& edges);
void find_edges_on_gpu(ContextState& state, const StencilJob& job, const Edges& edges);

void pyramid_step_on_cpu(ContextState& state, const StencilJob& job);
void pyramid_step_on_gpu(ContextState& state, const StencilJob& job);

void integral_on_cpu(ContextState& state, const StencilJob& job);
void integral_on_gpu(ContextState& state, const StencilJob& job);

void alpha_step_on_cpu(ContextState& state, const StencilJob& job, AlphaStep step);
void alpha_step_on_gpu(ContextState& state, const StencilJob& job, AlphaStep step);

}  // namespace subtexel::detail
