// A pyramid step on the GPU. A thread makes one output pixel from its 5x5 taps in global memory.
// There is no tile, since the L1 cache serves the taps that neighbouring threads share.
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/kernels.hpp"
#include "engines/stencil/pyramid.hpp"
#include "gpu/memory.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

template <class T>
struct HalvePixel {
  SUBTEXEL_DEVICE void operator()(PixelIndex at) const {
    const T* rows[5];
    int columns[5];
    SUBTEXEL_UNROLL
    for (int tap = 0; tap < 5; ++tap) {
      rows[tap] = row_of<T>(job.source, at.item, row_at(job, 2 * at.y, tap));
      columns[tap] = column_at(job, 2 * at.x, tap) * job.source.channels;
    }
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < job.source.channels; ++c) {
      PyramidSum<T> sums[5];
      SUBTEXEL_UNROLL
      for (int x = 0; x < 5; ++x) {
        PyramidSum<T> taps[5];
        SUBTEXEL_UNROLL
        for (int y = 0; y < 5; ++y)
          taps[y] = widened<PyramidSum<T>>(gpu::load_at(rows[y], columns[x] + c));
        sums[x] = smoothed(taps);
      }
      element_at<T>(job.target, at, c) = pyramid_mean<T>(sums);
    }
  }

  StencilJob job;
};

}  // namespace
}  // namespace stencil

void pyramid_step_on_gpu(ContextState& state, const StencilJob& job) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    gpu::launch_for_each_pixel(state.queue(), job.target,
                               stencil::HalvePixel<decltype(element)>{job});
  });
}

}  // namespace subtexel::detail
