// Premultiplies by alpha, or reverses that, with a thread for each pixel.
#include "engines/stencil/alpha.hpp"
#include "gpu/grid.hpp"
#include "gpu/launch.hpp"
#include "gpu/memory.hpp"

namespace subtexel::detail {
namespace {

template <class T, AlphaStep Step>
struct AlphaKernel {
  static constexpr int kMaxThreads = gpu::PixelGrid::kThreads;
  static constexpr int kMinBlocks = 4;
  struct Params {
    StencilJob job;
    gpu::PixelGrid grid;
  };

  static SUBTEXEL_DEVICE void run(const Params& params) {
    using Pixels = AlphaPixels<T, Step>;
    gpu::Tile pixel{};
    if (!params.grid.find(pixel)) return;
    const auto* source =
        reinterpret_cast<const typename Pixels::Source*>(gpu::address_of(params.job.source, pixel));
    auto* target =
        reinterpret_cast<typename Pixels::Target*>(gpu::address_of(params.job.target, pixel));
    const int last = params.job.source.channels - 1;
    const auto alpha = gpu::load_at(source, last);
    for (int c = 0; c <= last; ++c)
      gpu::store(target + c, Pixels::convert(gpu::load_at(source, c), alpha, c == last));
  }
};

}  // namespace

void alpha_step_on_gpu(ContextState& state, const StencilJob& job, AlphaStep step) {
  const gpu::PixelGrid grid(job.target);
  with_alpha_pixels(job, step, [&]<class T, AlphaStep Step>(AlphaPixels<T, Step>) {
    gpu::launch<AlphaKernel<T, Step>>(state.queue(), grid.shape(), {job, grid});
  });
}

}  // namespace subtexel::detail
