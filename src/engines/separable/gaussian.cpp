#include "engines/separable/gaussian.hpp"

#include "engines/separable/job.hpp"

namespace subtexel::detail {
namespace {

// Each window must be one stretch of the image, and the tables have a row for each output.
bool suits(const StencilJob& job) {
  constexpr int kMostTaps = 63;
  constexpr int kLongestSide = 1 << 16;
  return job.source.type == Type::uint8 && job.border != Border::constant &&
         job.border != Border::wrap && std::max(job.size.width, job.size.height) <= kMostTaps &&
         std::max(job.source.width, job.source.height) <= kLongestSide;
}

Axis blurred_axis(int size, int taps, double sigma) {
  Axis axis = Axis::unchanged(size);
  axis.blur_taps = taps;
  axis.sigma = sigma;
  return axis;
}

}  // namespace

bool blur_bytes(ContextState& state, const StencilJob& job, Sigma sigma) {
  if (!suits(job)) return false;
  const Recipe recipe{.method = Method::fixed_point,
                      .antialias = false,
                      .x = blurred_axis(job.source.width, job.size.width, sigma.x),
                      .y = blurred_axis(job.source.height, job.size.height, sigma.y),
                      .border = job.border};
  resize_batch(state, recipe, job.source, job.target);
  return true;
}

}  // namespace subtexel::detail
