// The pixel stages of gpu/pixel_stages.hpp, as loops that the compiler vectorises. Included once
// per target.
#if defined(SUBTEXEL_RUNTIME_PIXEL_STAGES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SUBTEXEL_RUNTIME_PIXEL_STAGES_INL
#undef SUBTEXEL_RUNTIME_PIXEL_STAGES_INL
#else
#define SUBTEXEL_RUNTIME_PIXEL_STAGES_INL
#endif

#include "base/pixel_index.hpp"
#include "base/simd/vectors-inl.hpp"
#include "runtime/context_state.hpp"

HWY_BEFORE_NAMESPACE();
namespace subtexel::detail::HWY_NAMESPACE {

// The job is a copy, which no store can change.
template <class Stage, class Job>
HWY_NOINLINE HWY_FLATTEN void run_rows(const Job job, Rect area) {  // NOLINT(performance-*)
  for (int y = area.top; y < area.bottom; ++y) {
    allow_interrupt();
#pragma GCC ivdep
    for (int x = area.left; x < area.right; ++x) Stage::at(job, x, y);
  }
}

/// Each stage ends before the next begins.
template <class... Stages, class Job>
void run_pixel_stages(ContextState& state, const Job& job) {
  constexpr std::int64_t kWorkPerPixel = 16;
  const auto run = [&]<class Stage>(Stage) HWY_ATTR {
    const Rect area = Stage::area(job);
    const int height = area.bottom - area.top;
    if (height <= 0 || area.right <= area.left) return;
    state.for_each_band(
        1, height, 1, kWorkPerPixel * (area.right - area.left) * height,
        [&](const Band& band, Arena&) {
          run_rows<Stage>(job, {area.left, area.top + band.begin, area.right, area.top + band.end});
        });
  };
  (run(Stages{}), ...);
}

template <class Stage>
// NOLINTNEXTLINE(performance-unnecessary-value-param): as above.
HWY_NOINLINE HWY_FLATTEN void run_band(const Stage stage, int width, Band band) {
  for (int y = band.begin; y < band.end; ++y) {
    allow_interrupt();
#pragma GCC ivdep
    for (int x = 0; x < width; ++x) stage({x, y, static_cast<int>(band.item)});
  }
}

/// Only the geometry of `area` is used. A pixel's `work` is 1 for the copy of a byte.
template <class Stage>
void run_for_each_pixel(ContextState& state, const Batch& area, std::int64_t work,
                        const Stage& stage) {
  state.for_each_band(area.count(), area.height, 1, work * area.width * area.height,
                      [&](const Band& band, Arena&) { run_band(stage, area.width, band); });
}

}  // namespace subtexel::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
