// Levels and features on the CPU.
#include "engines/stereo/choice.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/levels.hpp"
#include "engines/stereo/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/prepare.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

template <class T>
Range range_of(const MatchJob& job) {
  Range range{};
  for (const Batch& image : {job.left, job.right}) {
    for (int y = 0; y < job.height; ++y) {
      for (int x = 0; x < job.width; ++x) widen_range<T>(range, image, x, y);
    }
  }
  return range;
}

void find_levels(ContextState& state, const MatchJob& job) {
  with_element(job.left.type, [&]<class T>(T) {
    if constexpr (sizeof(T) > 1) *job.range = range_of<T>(job);
    run_pixel_stages<GreyLevels<T>, GuideColours<T>>(state, job);
  });
}

void find_features(ContextState& state, const MatchJob& job) {
  if (job.method == stereo::Method::bm) return run_pixel_stages<Slopes, NoRightKeys>(state, job);
  run_pixel_stages<LeftFeatures, RightFeatures, OutsideFeatures, Penalties, NoRightKeys>(state,
                                                                                         job);
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

HWY_EXPORT(find_levels);
void matching::on_cpu::find_levels(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(find_levels)(state, job);
}

HWY_EXPORT(find_features);
void matching::on_cpu::find_features(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(find_features)(state, job);
}

}  // namespace subtexel::detail
#endif
