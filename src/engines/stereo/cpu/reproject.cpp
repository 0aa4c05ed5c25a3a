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

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(reproject);

void reproject_on_cpu(ContextState& state, const ReprojectJob& job) {
  HWY_DYNAMIC_DISPATCH(reproject)(state, job);
}

}  // namespace subtexel::detail
#endif
