// Turns any views into the jobs that the stencil kernels take.
#pragma once

#include <functional>

#include "call/runs.hpp"
#include "engines/stencil/job.hpp"
#include "subtexel/resize.hpp"

namespace subtexel::detail {

/// What a filter sees around each pixel.
struct Surroundings {
  Window size;
  Border border;
  const Fill& fill;
  Alpha alpha = Alpha::none;
};

using StencilKernel = std::function<void(const StencilJob&)>;

/// Calls `kernel` for each job of a run. Images without packed rows go through packed copies, and
/// those with straight alpha through premultiplied float32 ones.
void filter_run(ContextState& state, const Run& run, const Surroundings& surroundings,
                const StencilKernel& kernel);

/// `filter` is what the stencil engine's run_job() takes as its last argument.
template <class Filter>
void filter_images(ContextState& state, Views sources, Views targets,
                   const Surroundings& surroundings, const Filter& filter) {
  for_each_run(state, sources, targets, [&](const Run& run) {
    filter_run(state, run, surroundings,
               [&](const StencilJob& job) { run_job(state, job, filter); });
  });
}

}  // namespace subtexel::detail
