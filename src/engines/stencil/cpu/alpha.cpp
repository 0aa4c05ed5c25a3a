#include "engines/stencil/alpha.hpp"

namespace subtexel::detail {

void alpha_step_on_cpu(ContextState& state, const StencilJob& job, AlphaStep step) {
  const Batch& source = job.source;
  const Batch& target = job.target;
  const auto run_band = [&](const Band& band, Arena& /*arena*/) {
    with_alpha_pixels(job, step, [&]<class Pixels>(Pixels) {
      const int last = source.channels - 1;
      for (int y = band.begin; y < band.end; ++y) {
        allow_interrupt();
        const auto* from = reinterpret_cast<const typename Pixels::Source*>(
            source.origin(band.item) + y * source.row_stride);
        auto* to = reinterpret_cast<typename Pixels::Target*>(target.origin(band.item) +
                                                              y * target.row_stride);
        for (int x = 0; x < source.width; ++x, from += last + 1, to += last + 1) {
          for (int c = 0; c <= last; ++c) to[c] = Pixels::convert(from[c], from[last], c == last);
        }
      }
    });
  };
  state.for_each_band(target.count(), target.height, 1, 2 * target.row_size() * target.height,
                      run_band);
}

}  // namespace subtexel::detail
