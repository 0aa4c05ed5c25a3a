// The median of the valid values on the GPU, with a thread for each pixel. It bisects the range of
// its window's keys, counting in each round those up to the midpoint. Each round also moves the
// range's ends to keys that occur in the window, so that a smooth image needs few rounds.
#include "engines/stencil/gpu/borders.hpp"
#include "engines/stencil/kernels.hpp"
#include "gpu/pixel_stages.hpp"

namespace subtexel::detail {
namespace stencil {
namespace {

template <class T>
struct ValidMedianPixel {
  SUBTEXEL_DEVICE void operator()(PixelIndex at) const {
    SUBTEXEL_NO_UNROLL
    for (int c = 0; c < job.source.channels; ++c) element_at<T>(job.target, at, c) = median(at, c);
  }

  [[nodiscard]] SUBTEXEL_DEVICE T median(PixelIndex at, int c) const {
    int valid = 0;
    std::uint32_t low = ~0U;
    std::uint32_t high = 0;
    for_each_valid_key(at, c, [&](std::uint32_t key) {
      ++valid;
      low = lesser(low, key);
      high = greater(high, key);
    });
    if (2 * valid < job.area()) return from_float<T>(hole.value);
    while (low < high) {
      const std::uint32_t middle = low + (high - low) / 2;
      int count = 0;
      std::uint32_t below = low;
      std::uint32_t above = high;
      for_each_valid_key(at, c, [&](std::uint32_t key) {
        count += key <= middle ? 1 : 0;
        below = key <= middle ? greater(below, key) : below;
        above = key <= middle ? above : lesser(above, key);
      });
      high = 2 * count >= valid ? below : high;
      low = 2 * count >= valid ? low : above;
    }
    return value_of<T>(static_cast<Key<T>>(low));
  }

  // The constant border is all holes.
  template <class Visit>
  SUBTEXEL_DEVICE void for_each_valid_key(PixelIndex at, int c, const Visit& visit) const {
    for (int row = 0; row < job.size.height; ++row) {
      const int y = row_at(job, at.y, row);
      if (y < 0) continue;
      const T* line = row_of<T>(job.source, at.item, y) + c;
      for (int column = 0; column < job.size.width; ++column) {
        const int x = column_at(job, at.x, column);
        if (x < 0) continue;
        const T value = line[x * job.source.channels];
        if (!hole.is(to_float(value))) visit(key_of(value));
      }
    }
  }

  StencilJob job;
  Hole hole;
};

}  // namespace
}  // namespace stencil

void valid_median_on_gpu(ContextState& state, const StencilJob& job, Hole hole) {
  with_element<TypeSet::filter>(job.source.type, [&](auto element) {
    gpu::launch_for_each_pixel(state.queue(), job.target,
                               stencil::ValidMedianPixel<decltype(element)>{job, hole});
  });
}

}  // namespace subtexel::detail
