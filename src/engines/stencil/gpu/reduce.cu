// The box blur, erode and dilate on the GPU. Each reducer of reductions.hpp becomes a Filter for
// the kernels of two_passes.hpp, whose passes are reduce_stretch().
#include "engines/stencil/gpu/small_extreme.hpp"
#include "engines/stencil/gpu/stretches.hpp"
#include "engines/stencil/gpu/two_passes.hpp"
#include "engines/stencil/kernels.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

template <class Reducer>
struct Reduced {
  using Element = typename Reducer::Element;
  using Value = typename Reducer::Value;

  [[nodiscard]] SUBTEXEL_DEVICE Value lift(Element element) const { return reducer.lift(element); }

  template <class Read>
  static SUBTEXEL_DEVICE void pass(Direction /*direction*/, const Read& read, int taps,
                                   Value (&results)[kStretch]) {
    reduce_stretch<Reducer>(read, taps, results);
  }

  template <class Write>
  SUBTEXEL_DEVICE void finish(Type /*type*/, const Value (&results)[kStretch],
                              const Write& write) const {
    SUBTEXEL_UNROLL
    for (int i = 0; i < kStretch; ++i) write(i, reducer.finish(results[i]));
  }

  Reducer reducer;
};

}  // namespace
}  // namespace stencil

void reduce_on_gpu(ContextState& state, const StencilJob& job, Reduction reduction) {
  using namespace stencil;
  if (small_extreme_on_gpu(state, job, reduction)) return;
  with_reducer<true>(job, reduction, [&](auto reducer) {
    using Filter = Reduced<decltype(reducer)>;
    const TwoPassLaunch tiling =
        two_pass_launch_for(state.queue().limits(), job, sizeof(typename Filter::Value));
    if (!tiling.fits) return run_line_passes(state, job, Filter{reducer});
    gpu::launch<TwoPassKernel<Filter, kStretch>>(state.queue(), tiling.shape,
                                                 {tiling.layout, {reducer}});
  });
}

}  // namespace subtexel::detail
