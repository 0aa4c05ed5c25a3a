// Turns any views into the jobs that the stencil kernels take.
#pragma once

#include <functional>

#include "call/runs.hpp"
#include "engines/stencil/kernels.hpp"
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

/// Images without packed rows go through packed copies, and those with straight alpha through
/// premultiplied float32 ones.
void for_each_job(ContextState& state, Views sources, Views targets,
                  const Surroundings& surroundings, const StencilKernel& kernel);

/// Calls on_cpu or on_gpu(state, job, arguments...) for each job.
template <class Kernel, class... Arguments>
void run_stencil(ContextState& state, Views sources, Views targets,
                 const Surroundings& surroundings, Kernel on_cpu, Kernel on_gpu,
                 const Arguments&... arguments) {
  const auto kernel = [&](const StencilJob& job) {
    (state.on_gpu() ? on_gpu : on_cpu)(state, job, arguments...);
  };
  for_each_job(state, sources, targets, surroundings, std::cref(kernel));
}

}  // namespace subtexel::detail
