// From disparities to depths or points, as a pixel stage.
#pragma once

#include "engines/stereo/job.hpp"
#include "runtime/context_state.hpp"

namespace subtexel::detail {

struct Reproject {
  static SUBTEXEL_SHARED Rect area(const ReprojectJob& job) {
    return {0, 0, job.target.width, job.target.height};
  }

  static SUBTEXEL_SHARED void at(const ReprojectJob& job, int x, int y) {
    const double disparity = element_at<float>(job.disparity, x, y);
    const auto row = [&](const double* q) { return q[0] * x + q[1] * y + q[3]; };
    const double w = job.q[14] * disparity + job.q[15];
    const bool is_in_front = w > 0 && fabs(disparity) < HUGE_VAL;
    const double scale = 1 / w;
    for (int c = 0; c < job.target.channels; ++c) {
      const double value = row(job.q + 4 * (3 - job.target.channels + c)) * scale;
      element_at<float>(job.target, x, y, c) =
          is_in_front ? static_cast<float>(value) : float_with_bits(0x7FC00000);
    }
  }
};

void reproject_on_cpu(ContextState& state, const ReprojectJob& job);
void reproject_on_gpu(ContextState& state, const ReprojectJob& job);

}  // namespace subtexel::detail
