// The stages before the costs, on the CPU.
#include <array>

#include "engines/stereo/alignment.hpp"
#include "engines/stereo/choice.hpp"
#include "engines/stereo/features.hpp"
#include "engines/stereo/sight.hpp"
#include "engines/stereo/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/stereo/cpu/prepare.cpp"
#include <hwy/foreach_target.h>

#include "runtime/pixel_stages-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {
namespace {

using namespace matching;

struct SoftLevels {
  static Rect area(const MatchJob& job) { return soft_levels_area(job); }

  static void at(const MatchJob& job, int u, int y) {
    const auto soft = [&](const Plane<std::uint16_t>& levels) {
      return softened(levels(u - 1, y), levels(u, y), levels(u + 1, y));
    };
    job.left_soft_levels(u, y) = soft(job.left_levels);
    job.right_soft_levels(u, y) = soft(job.right_levels);
  }
};

struct RowDistance {
  static int of(const std::uint8_t* left, const std::uint8_t* right) {
    const hn::FixedTag<std::uint8_t, kPatchSide> d;
    const auto a = hn::LoadU(d, left);
    const auto b = hn::LoadU(d, right);
    const auto halves = hn::SumsOf8(hn::Max(a, b) - hn::Min(a, b));
    return static_cast<int>(hn::GetLane(hn::SumOfLanes(hn::DFromV<decltype(halves)>(), halves)));
  }
};

void find_grey_levels(ContextState& state, const MatchJob& job) {
  with_element(job.left.image.type,
               [&]<class T>(T) { run_pixel_stages<GreyLevels<T>>(state, job); });
}

void find_alignment(ContextState& state, const MatchJob& job) {
  find_grey_levels(state, job);
  run_pixel_stages<Details, FitPatches<RowDistance>, PlacePatches, VoteOnRows>(state, job);
}

void find_levels(ContextState& state, const MatchJob& job) {
  find_grey_levels(state, job);
  with_element(job.left.image.type, [&]<class T>(T) {
    run_pixel_stages<SoftLevels, Colours<T>, DarkInRows<T>, DarkInColumns<T>>(state, job);
  });
}

void find_features(ContextState& state, const MatchJob& job) {
  run_pixel_stages<LeftSight, RightSight, NoRightKeys>(state, job);
  if (!job.is_sgm()) return run_pixel_stages<Slopes>(state, job);
  run_pixel_stages<LeftFeatures, RightFeatures, OutsideFeatures, SoftSlopes, Penalties>(state, job);
}

}  // namespace
}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace subtexel::detail {

void matching::on_cpu::find_scale(ContextState& /*state*/, const MatchJob& job) {
  std::array<int, kScaleBins> counts{};
  with_element(job.left.image.type, [&]<class T>(T) {
    for (int sample = 0; sample < kScaleSamples; ++sample)
      count_sample<T>(job, sample, [&](int bin) { ++counts[unsigned(bin)]; });
  });
  *job.found_scale = scale_from([&](int bin) { return counts[unsigned(bin)]; });
}

HWY_EXPORT(find_alignment);
void matching::on_cpu::find_alignment(ContextState& state, const MatchJob& job) {
  HWY_DYNAMIC_DISPATCH(find_alignment)(state, job);
}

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
