// What sample(), lookup() and the warps share: their options, and the way from a run to its jobs.
#pragma once

#include <string_view>

#include "call/runs.hpp"
#include "engines/gather/job.hpp"
#include "subtexel/warp.hpp"

namespace subtexel::detail {

WarpOptions as_warp_options(const SampleOptions& options);

/// Throws Error for options that suit no image.
void check_sampling(std::string_view operation, const WarpOptions& options);

/// Throws Error for options that do not suit the type.
void check_sampled_type(std::string_view operation, Type type, const WarpOptions& options);

/// Throws Error unless the options suit these images. Returns them, with the fill that `invalid`
/// implies.
WarpOptions checked_warp(std::string_view operation, const ContextState& state, Views sources,
                         Views targets, WarpOptions options);

/// The coordinates have one matrix, one for each image of the run, or one grid of points.
void gather_run(ContextState& state, const Run& run, const Coordinates& coordinates,
                const WarpOptions& options);

/// Each run has its own coordinates. On a GPU, the number of launches does not grow with the runs.
void gather_runs(ContextState& state, Runs runs, std::span<const Coordinates> coordinates,
                 const WarpOptions& options);

}  // namespace subtexel::detail
