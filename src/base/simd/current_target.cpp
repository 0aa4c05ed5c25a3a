// Asks dispatched code, so that the answer is the target that kernels really run on.
#include "base/simd/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/simd/current_target.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace subtexel::simd::HWY_NAMESPACE {

const char* target_name() {
#if HWY_TARGET == HWY_AVX3
  return "avx512";
#elif HWY_TARGET == HWY_AVX2
  return "avx2";
#elif HWY_TARGET == HWY_NEON
  return "neon";
#else
  return "portable";
#endif
}

}  // namespace subtexel::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::simd {

HWY_EXPORT(target_name);

std::string_view current_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace subtexel::simd
#endif
