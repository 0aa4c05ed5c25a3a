#include "engines/stereo/reproject.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/reproject.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

void reproject(ContextState& state, const ReprojectJob& job) {
  run_pixel_stages<Reproject>(state, job);
}

void scale_rays(ContextState& state, const DepthJob& job) {
  with_depth(job.depth.type, [&]<class T>(T) { run_pixel_stages<DepthsToPoints<T>>(state, job); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(reproject);

void reproject_on_cpu(ContextState& state, const ReprojectJob& job) {
  HWY_DYNAMIC_DISPATCH(reproject)(state, job);
}

HWY_EXPORT(scale_rays);

void scale_rays_on_cpu(ContextState& state, const DepthJob& job) {
  HWY_DYNAMIC_DISPATCH(scale_rays)(state, job);
}

}  // namespace subtexel::detail
#endif
