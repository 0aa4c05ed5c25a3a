#include "engines/gather/holes.hpp"

#include "engines/gather/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/gather/cpu/holes.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

// This is compiled for each target so that fma() is an instruction.
void gather_valid(ContextState& state, const GatherJob& job, Hole hole) {
  with_element<TypeSet::filter>(job.images.type, [&]<class T>(T) {
    run_for_each_pixel(state, job.target, 128, GatherValid<T>{job, hole});
  });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(gather_valid);

void gather_valid_on_cpu(ContextState& state, const GatherJob& job, Hole hole) {
  HWY_DYNAMIC_DISPATCH(gather_valid)(state, job, hole);
}

}  // namespace subtexel::detail
#endif
